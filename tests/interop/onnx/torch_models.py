"""Small PyTorch models of the kinds that people export.

A model's `inputs(b, n)` draws arguments for a batch of b. The sizes that vary with b or n are open.
"""

import torch
from torch import nn
from torch.nn import functional

MODELS = {}


class Model(nn.Module):
    exporters = ("torchscript", "dynamo")
    fuses = False  # Whether the exporters compute weights of their own from the parameters.
    needs_sizes = False  # Whether unigrad can export it only with fixed sizes.
    fixed_length = ()  # The exporters that write the n of their example into the file.
    external_data = False
    quantised = False

    def __init_subclass__(cls):
        MODELS[cls.__name__] = cls


def padding_mask(b, n):
    """True at the end of each sequence but the first."""
    return torch.arange(n) >= (n - torch.arange(b) % 3)[:, None]


class Encoder(Model):
    fixed_length = ("torchscript",)

    def __init__(self):
        super().__init__()
        self.words, self.positions = nn.Embedding(20, 8), nn.Embedding(16, 8)
        self.layer = nn.TransformerEncoderLayer(8, 2, 16, activation="gelu", batch_first=True)

    def inputs(self, b, n):
        return torch.randint(20, (b, n)), padding_mask(b, n)

    def forward(self, tokens, padding):
        x = self.words(tokens) + self.positions(torch.arange(tokens.shape[1]))
        x = self.layer(x, src_key_padding_mask=padding)
        kept = (~padding)[..., None].float()
        return (x * kept).sum(1) / kept.sum(1).clamp(min=1)


class Decoder(Model):
    """With rotary positions, grouped queries, a gated MLP and an output tied to the embedding."""

    def __init__(self):
        super().__init__()
        self.words, self.norm = nn.Embedding(12, 16), nn.RMSNorm(16, eps=1e-5)
        self.qkv = nn.Linear(16, 32, bias=False)
        self.gate, self.down = nn.Linear(16, 24), nn.Linear(12, 16)

    def inputs(self, b, n):
        return (torch.randint(12, (b, n)),)

    def forward(self, tokens):
        x = self.words(tokens)
        angles = torch.arange(x.shape[1])[:, None] * 100.0 ** (-torch.arange(4) % 2 / -2)
        q, k, v = (
            part.unflatten(-1, (heads, 4)).transpose(1, 2)
            for part, heads in zip(self.qkv(x).split([16, 8, 8], -1), (4, 2, 2), strict=True)
        )
        q, k = (
            t * angles.cos() + torch.cat([-t[..., 2:], t[..., :2]], -1) * angles.sin()
            for t in (q, k)
        )
        k, v = k.repeat_interleave(2, 1), v.repeat_interleave(2, 1)
        y = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + y.transpose(1, 2).flatten(2)
        scaled = x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-5) * self.norm.weight
        gate, up = self.gate(scaled).chunk(2, -1)
        x = x + self.down(functional.silu(gate) * up)
        return functional.linear(x, self.words.weight).log_softmax(-1)


class CrossAttention(Model):
    """With a mask that is kept as a buffer."""

    def __init__(self):
        super().__init__()
        self.q, self.kv = nn.Linear(8, 8), nn.Linear(6, 16)
        self.register_buffer("causal", torch.full((16, 16), -torch.inf).triu(1))

    def inputs(self, b, n):
        return torch.randn(b, n, 8), torch.randn(b, n + 2, 6), padding_mask(b, n + 2)

    def forward(self, x, memory, padding):
        n = x.shape[1]
        x = x + (x @ x.transpose(1, 2) / 3 + self.causal[:n, :n]).softmax(-1) @ x
        q, k, v = (t[:, None] for t in (self.q(x), *self.kv(memory).chunk(2, -1)))
        return functional.scaled_dot_product_attention(q, k, v, ~padding[:, None, None])


class VisionTransformer(Model):
    def __init__(self):
        super().__init__()
        self.patches = nn.Conv2d(3, 8, 4, 4)
        self.token, self.positions = (nn.Parameter(torch.zeros(1, n, 8)) for n in (1, 5))
        self.norm, self.head = nn.LayerNorm(8), nn.Linear(8, 3)
        self.attention = nn.MultiheadAttention(8, 2, batch_first=True)

    def inputs(self, b, n):
        return (torch.randn(b, 3, 8, 8),)

    def forward(self, images):
        x = self.patches(images).flatten(2).transpose(1, 2)
        x = torch.cat([self.token.expand(x.shape[0], -1, -1), x], 1) + self.positions
        y = self.norm(x)
        y, weights = self.attention(y, y, y)
        return self.head(functional.gelu(x + y, approximate="tanh")[:, 0]), weights


class ConvNext(Model):
    def __init__(self):
        super().__init__()
        self.depthwise, self.norm = nn.Conv2d(4, 4, 7, padding=3, groups=4), nn.LayerNorm(4)
        self.mlp = nn.Sequential(nn.Linear(4, 12), nn.GELU(), nn.Linear(12, 4))
        self.scale = nn.Parameter(torch.zeros(4))

    def inputs(self, b, n):
        return (torch.randn(b, 4, n, n + 1),)

    def forward(self, x):
        y = self.mlp(self.norm(self.depthwise(x).permute(0, 2, 3, 1)))
        return x + (self.scale * y).permute(0, 3, 1, 2)


class MobileNet(Model):
    fuses = True

    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(
            *(nn.Conv2d(3, 8, 1, bias=False), nn.BatchNorm2d(8), nn.ReLU6()),
            *(nn.Conv2d(8, 8, 3, 2, 1, groups=8, bias=False), nn.BatchNorm2d(8), nn.Hardswish()),
        )
        self.excite = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(8, 2, 1), nn.SiLU(), nn.Conv2d(2, 8, 1)
        )
        self.head = nn.Linear(8, 3)

    def inputs(self, b, n):
        return (torch.randn(b, 3, n, n + 1),)

    def forward(self, x):
        x = self.body(x)
        return self.head((x * functional.hardsigmoid(self.excite(x))).mean((2, 3)))


class DenseNet(Model):
    """Its batch normalisations follow no convolution, so their statistics stay in the file."""

    needs_sizes = True

    def __init__(self):
        super().__init__()
        self.layer = nn.Sequential(nn.BatchNorm2d(3), nn.PReLU(3), nn.Conv2d(3, 2, 3, 1, 2, 2))
        self.down = nn.Sequential(
            nn.MaxPool2d(3, 2, 1, ceil_mode=True),
            nn.BatchNorm2d(5),
            nn.AvgPool2d(3, 1, 1),
            nn.AvgPool2d(2, 2, 1, count_include_pad=False),
        )

    def inputs(self, b, n):
        return (torch.randn(b, 3, n + 1, n + 2),)

    def forward(self, x):
        return self.down(torch.cat([x, self.layer(x)], 1))


class UNet(Model):
    needs_sizes = True

    def __init__(self):
        super().__init__()
        self.first = nn.Sequential(nn.Conv2d(1, 4, 3, padding=1), nn.GroupNorm(2, 4), nn.SiLU())
        self.second = nn.Sequential(
            nn.MaxPool2d(2), nn.Conv2d(4, 4, 3, padding=1), nn.InstanceNorm2d(4, affine=True)
        )
        self.up = nn.ConvTranspose2d(8, 2, 3, 2, 1, 1)

    def inputs(self, b, n):
        return (torch.randn(b, 1, n + 1, n + 2),)

    def forward(self, x):
        skip = self.first(x)
        y = functional.interpolate(self.second(skip), size=skip.shape[2:], mode="bilinear")
        return self.up(torch.cat([skip, functional.leaky_relu(y, 0.2)], 1))


class SuperResolution(Model):
    needs_sizes = True

    def __init__(self):
        super().__init__()
        self.first = nn.Conv2d(2, 8, 3, padding=1, padding_mode="reflect")
        self.second = nn.Conv2d(2, 2, 3, padding=1, padding_mode="replicate")

    def inputs(self, b, n):
        return (torch.randn(b, 2, n, n + 1),)

    def forward(self, x):
        y = self.second(functional.pixel_shuffle(functional.mish(self.first(x)), 2))
        y = y + functional.interpolate(x, scale_factor=2, mode="bicubic")
        y = y + functional.interpolate(x, scale_factor=2, mode="nearest")
        return (
            functional.pad(functional.pixel_unshuffle(y, 2), (1, -1, 0, 2), value=0.5),
            functional.interpolate(y, scale_factor=0.7, mode="bilinear", align_corners=True),
        )


class Pyramid(Model):
    def __init__(self):
        super().__init__()
        self.ring = nn.Conv2d(2, 3, 3, padding=1, padding_mode="circular")

    def inputs(self, b, n):
        return (torch.randn(b, 2, 6, 12),)

    def forward(self, x):
        x = functional.elu(self.ring(x))
        levels = [functional.adaptive_avg_pool2d(x, size) for size in (1, 2, (3, 4))]
        return torch.cat([level.flatten(1) for level in [*levels, x.amax((2, 3))]], 1)


class Warp(Model):
    def __init__(self):
        super().__init__()
        self.flow = nn.Conv2d(2, 2, 3, padding=1)

    def inputs(self, b, n):
        return (torch.randn(b, 2, n, n + 1),)

    def forward(self, x):
        grid = 1.2 * self.flow(x).tanh().permute(0, 2, 3, 1)
        return (
            functional.grid_sample(x, grid, align_corners=False),
            functional.grid_sample(x, grid, padding_mode="border", align_corners=True),
            functional.grid_sample(x, grid, "bicubic", "reflection", align_corners=False),
        )


class Video(Model):
    def __init__(self):
        super().__init__()
        self.space = nn.Conv3d(2, 4, (1, 3, 3), (1, 2, 2), (0, 1, 1))
        self.time = nn.Conv1d(4, 6, 2, dilation=2, groups=2)

    def inputs(self, b, n):
        return (torch.randn(b, 2, n, 6, 6),)

    def forward(self, x):
        x = functional.max_pool3d(functional.softplus(self.space(x)), (1, 2, 2), 1).mean((3, 4))
        return functional.glu(self.time(functional.pad(x, (2, 0))), 1)


class Gru(Model):
    def __init__(self):
        super().__init__()
        self.words, self.gru = nn.Embedding(10, 4), nn.GRU(4, 5, batch_first=True)

    def inputs(self, b, n):
        return torch.randint(10, (b, n)), torch.randn(1, b, 5)

    def forward(self, tokens, state):
        return self.gru(self.words(tokens), state)


class Lstm(Model):
    def __init__(self):
        super().__init__()
        self.lstm, self.head = nn.LSTM(3, 4, 2, bidirectional=True), nn.Linear(8, 2)

    def inputs(self, b, n):
        return (torch.randn(n, b, 3),)

    def forward(self, x):
        y, (_, cells) = self.lstm(x)
        return self.head(y), cells


class PackedLstm(Model):
    exporters = ("torchscript",)

    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(3, 4, batch_first=True, bidirectional=True)

    def inputs(self, b, n):
        return torch.randn(b, n, 3), n - torch.arange(b) % 3

    def forward(self, x, lengths):
        packed = nn.utils.rnn.pack_padded_sequence(x, lengths, True, enforce_sorted=False)
        y, (last, _) = self.lstm(packed)
        return nn.utils.rnn.pad_packed_sequence(y, True)[0], last


class Experts(Model):
    def __init__(self):
        super().__init__()
        self.router, self.experts = nn.Linear(6, 4), nn.Parameter(torch.zeros(4, 6, 5))

    def inputs(self, b, n):
        return (torch.randn(b, n, 6),)

    def forward(self, x):
        scores = self.router(x)
        best, chosen = scores.topk(2)
        gates = torch.zeros_like(scores).scatter(-1, chosen, best.softmax(-1))
        each = torch.einsum("bnd,edh->bneh", x, self.experts).tanh()
        return torch.einsum("...e,...eh->...h", gates, each), scores.logsumexp(-1), chosen


class GraphNetwork(Model):
    def __init__(self):
        super().__init__()
        self.message = nn.Linear(8, 4)

    def inputs(self, b, n):
        return torch.randn(n, 4), torch.randint(n, (2, 4 * b))

    def forward(self, x, edges):
        sent = self.message(torch.cat([x[edges[0]], x.index_select(0, edges[1])], 1))
        targets = edges[1][:, None].expand_as(sent)
        total = x.scatter_add(0, targets, sent)
        most = x.scatter_reduce(0, targets, sent, "amax")
        return functional.normalize(total, dim=1), most


class Indexing(Model):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(4, 4)

    def inputs(self, b, n):
        return torch.randn(b, n, 4), torch.randint(4, (b, n))

    def forward(self, x, labels):
        y = self.layer(x).clone()
        y[:, 1::2, :2] = x[:, 1::2, 2:] * 2
        y = y.roll(1, 1).flip(2).cumsum(1).tril(1)
        picked = y.gather(2, labels[..., None])
        loss = functional.cross_entropy(y.transpose(1, 2), labels, ignore_index=0)
        hot = functional.one_hot(labels, 4)
        return picked, loss, x[x > 0.5], (x.sort(1)[0] * hot).var(1), y[:, -1]


@torch.jit.script_if_tracing
def recur(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor):
    state = torch.zeros_like(x[0])
    states = []
    for t in range(x.size(0)):
        state = torch.tanh(state @ weight + bias + x[t])
        if bool(state.sum() > 0):
            state = state * 0.5
        states.append(state)
    while bool(state.abs().sum() < 20):
        state = state * 1.5
    return torch.stack(states), state


class ScriptedLoop(Model):
    exporters = ("torchscript",)

    def __init__(self):
        super().__init__()
        self.cell = nn.Linear(4, 4)

    def inputs(self, b, n):
        return (torch.randn(n, b, 4),)

    def forward(self, x):
        return recur(x, self.cell.weight, self.cell.bias)


class Conditional(Model):
    exporters = ("dynamo",)

    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(4, 4), nn.Linear(4, 4)

    def inputs(self, b, n):
        return (torch.randn(b, 4),)

    def forward(self, x):
        branches = (lambda t: self.first(t).sin(), lambda t: self.second(t) * t)
        return tuple(torch.cond(sign * x.sum() > 0, *branches, (x,)) for sign in (1, -1))


class Half(Model):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(4, 6), nn.LayerNorm(6), nn.Tanh(), nn.Linear(6, 3))
        self.half()

    def inputs(self, b, n):
        return (torch.randn(b, n, 4).half(),)

    def forward(self, x):
        return self.layers(x).float().softmax(-1)


class ExternalData(Model):
    external_data = True

    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(24, 20), nn.Tanh(), nn.Linear(20, 16))

    def inputs(self, b, n):
        return (torch.randn(b, 24),)

    def forward(self, x):
        return self.layers(x)


class Quantised(Model):
    quantised = True

    def __init__(self):
        super().__init__()
        self.features, self.head = nn.Conv2d(2, 4, 3), nn.Linear(4, 3)

    def inputs(self, b, n):
        return (torch.randn(b, 2, n, n + 1),)

    def forward(self, x):
        return self.head(self.features(x).relu().flatten(2).transpose(1, 2))
