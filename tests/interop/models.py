"""TensorFlow functions and Keras models for unigrad to import, with the shapes of their inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import keras
import tensorflow as tf
from keras import layers

raw = tf.raw_ops
v1 = tf.compat.v1


@dataclass
class Model:
    function: Callable[..., Any]
    shapes: Sequence[tuple[int, ...]]
    differentiable: bool = True
    # Whether a graph that holds TensorFlow's own gradient is imported too.
    with_gradient_ops: bool = False


def stack(shape: tuple[int, ...], *parts: Any, with_gradient_ops: bool = False) -> Model:
    model = keras.Sequential([keras.Input(shape[1:]), *parts])
    for weight in model.weights:
        if weight.dtype == "float32":
            weight.assign(weight + 0.2 * keras.random.uniform(weight.shape))
    return Model(model, [shape], with_gradient_ops=with_gradient_ops)


def transformer() -> Model:
    x = keras.Input((5, 8))
    attended = layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True)
    y = layers.LayerNormalization()(x + attended)
    y = y + layers.Dense(8)(layers.Dense(16, "gelu")(y))
    y = layers.GroupQueryAttention(4, 4, 2)(y, y)
    y = layers.Attention()([y, x]) + layers.AdditiveAttention()([x, y])
    return Model(
        keras.Model(x, layers.GlobalMaxPooling1D()(y)), [(2, 5, 8)], with_gradient_ops=True
    )


def masked_text() -> Model:
    model = keras.Sequential(
        [layers.Embedding(5, 4, mask_zero=True), layers.Bidirectional(layers.GRU(3))]
    )
    model.build((None, 6))
    return Model(lambda x: model(tf.cast(tf.abs(x) * 4, tf.int32)), [(3, 6)], differentiable=False)


def keras_models() -> dict[str, Model]:
    image = (2, 8, 8, 4)
    activations = "elu selu softplus softsign relu6 leaky_relu silu mish hard_sigmoid log_softmax"
    return {
        "lstm": stack((3, 5, 4), layers.LSTM(6, return_sequences=True), layers.LSTM(3)),
        "bidirectional": stack(
            (3, 5, 4),
            layers.Bidirectional(layers.SimpleRNN(3, return_sequences=True)),
            layers.GRU(2, go_backwards=True),
        ),
        "masked_lstm": stack(
            (3, 5, 4),
            layers.Masking(),
            layers.LSTM(3),
            layers.RepeatVector(2),
            layers.TimeDistributed(layers.Dense(2)),
        ),
        "masked_text": masked_text(),
        "conv_lstm": stack((2, 3, 5, 5, 2), layers.ConvLSTM2D(2, 3, padding="same")),
        "transformer": transformer(),
        "convolutions": stack(
            image,
            layers.Conv2D(6, 3, padding="same", dilation_rate=2),
            layers.BatchNormalization(),
            layers.PReLU(),
            layers.SeparableConv2D(4, 3, padding="same", dilation_rate=2),
            layers.MaxPooling2D(),
            layers.Conv2DTranspose(3, 3, 2),
            layers.AveragePooling2D(3, 2, "same"),
            with_gradient_ops=True,
        ),
        "groups": stack(
            image,
            layers.Conv2D(4, 3, groups=2),
            layers.GroupNormalization(2),
            layers.UnitNormalization(),
        ),
        "volumes": stack(
            (2, 6, 5, 6, 2),
            layers.Conv3D(3, (2, 3, 2), padding="same"),
            layers.MaxPooling3D(2, padding="same"),
            layers.Conv3DTranspose(2, 3, (2, 1, 2)),
            layers.AveragePooling3D(3, 2, "same"),
            with_gradient_ops=True,
        ),
        "resampling": stack(
            image,
            layers.ZeroPadding2D(1),
            layers.UpSampling2D(2),
            layers.Cropping2D(5),
            layers.UpSampling2D(2, interpolation="bilinear"),
            layers.Resizing(7, 9, "nearest"),
            layers.Rescaling(2.0, 1.0),
        ),
        "signal": stack(
            (2, 12, 3),
            layers.Conv1D(4, 3, padding="causal", dilation_rate=2),
            layers.DepthwiseConv1D(3),
            layers.MaxPooling1D(),
            layers.UpSampling1D(),
            layers.Conv1DTranspose(2, 3),
            layers.Flatten(),
            with_gradient_ops=True,
        ),
        "activations": stack(
            (3, 4), *(layers.Dense(4, name) for name in activations.split()), with_gradient_ops=True
        ),
    }


def loop_with_branches(x: tf.Tensor) -> Any:
    for i in tf.range(4):
        if tf.reduce_sum(x) > 0:
            x = tf.sin(x) - 0.5
        elif i % 2 == 0:
            x = x * x
        else:
            for _ in tf.range(i):
                x = tf.tanh(x) + 0.3
    return x


def arrays(x: tf.Tensor) -> Any:
    """TensorArray's methods: lists under tf.function, TensorArrayV3 ops in a graph of version 1."""
    rows = tf.TensorArray(tf.float32, 0, dynamic_size=True, clear_after_read=False).unstack(x)
    rows = rows.write(4, rows.read(0) * 2).scatter([6, 5], x[:2] + 1)
    pieces = tf.TensorArray(tf.float32, 2, infer_shape=False).split(x, [1, 3])
    return tf.concat([rows.gather([5, 1]), rows.stack(), pieces.concat(), pieces.read(1)], 0)


def checked(x: tf.Tensor) -> Any:
    with tf.control_dependencies([tf.debugging.assert_less(x, 9.0), tf.Assert(x[0, 0] < 9, [x])]):
        return tf.debugging.check_numerics(tf.ensure_shape(x, [None, 3]) * 2, "x")


def switch(x: tf.Tensor) -> Any:
    branches = [lambda: x * 2, lambda: tf.sin(x), lambda: x * x]
    return tf.add_n([tf.switch_case(tf.shape(x)[0] - k, branches) for k in range(6)])


def control_flow_models() -> dict[str, Model]:
    functions: dict[str, Callable[..., Any]] = {
        "map_fn": lambda x: tf.map_fn(lambda row: tf.tanh(row) * x[0], x),
        "nested_map_fn": lambda x: tf.map_fn(lambda row: tf.map_fn(lambda e: e * row, row), x),
        "scan": lambda x: tf.scan(lambda sum_, row: tf.sin(sum_) * row + 1, x, reverse=True),
        "foldl": lambda x: tf.foldl(lambda sum_, row: tf.cos(sum_ * row), x),
        "case": lambda x: tf.case(
            [(x[0, 0] > 5, lambda: x), (x[0, 1] < 5, lambda: x * x)], lambda: -x
        ),
        "switch_case": switch,
        "arrays": arrays,
        "asserts": checked,
    }
    return {name: Model(f, [(4, 3)], with_gradient_ops=True) for name, f in functions.items()}


def flat(*tensors: tf.Tensor) -> Any:
    return tf.concat([tf.reshape(tf.cast(t, tf.float32), [-1]) for t in tensors], 0)


def batch_norms(x: tf.Tensor) -> Any:
    scale, offset = x[0, 0, 0], x[0, 0, 1]
    return flat(
        v1.nn.fused_batch_norm(x, scale, offset)[0] * x,
        raw.FusedBatchNorm(
            x=x, scale=scale, offset=offset, mean=[0.1] * 4, variance=[2.0] * 4, is_training=False
        )[0],
    )


def blocks(x: tf.Tensor) -> Any:
    batches = tf.space_to_batch(x, [2, 3], [[1, 1], [0, 0]])
    return flat(
        batches,
        tf.batch_to_space(batches, [3, 2], [[1, 0], [0, 1]]),
        raw.BatchToSpace(
            input=raw.SpaceToBatch(input=x, paddings=[[0, 0], [1, 1]], block_size=2),
            crops=[[1, 0], [0, 2]],
            block_size=2,
        ),
        tf.nn.depth_to_space(x, 2),
        tf.nn.space_to_depth(x, 2),
    )


def resized(x: tf.Tensor) -> Any:
    options = [{}, {"align_corners": True}, {"half_pixel_centers": True}]
    ops = [raw.ResizeBilinear, raw.ResizeNearestNeighbor]
    return flat(*(op(images=x, size=[7, 4], **more) for op in ops for more in options))


def moved(x: tf.Tensor) -> Any:
    paddings = [[0, 0], [2, 1], [0, 3], [1, 0]]
    return flat(
        tf.pad(x, paddings, "REFLECT"),
        tf.pad(x, paddings, "SYMMETRIC"),
        tf.reverse_sequence(x, [2, 6], 2, 0),
        tf.reverse_sequence(x, [1, 0, 2, 2], 0, 3),
        tf.roll(x, [1, -2], [1, -2]),
        tf.boolean_mask(x, x[..., 0] > 0),
        tf.dynamic_stitch([[0, 3], [2, 1]], [x, -x]),
        tf.tensor_scatter_nd_update(x, [[1, 2]], x[:1, 0] * 2),
        tf.tensor_scatter_nd_sub(x, [[0]], x[1:]),
        tf.math.segment_sum(x[0], [0, 0, 2, 2]),
        tf.math.segment_mean(x[0], [0, 0, 2, 2]),
        raw.Concat(concat_dim=1, values=[x, x]),
        raw.Gather(params=x, indices=[1, 1, 0]),
    )


def arithmetic(x: tf.Tensor) -> Any:
    return flat(
        tf.asinh(x * 30),
        tf.acosh(x * x + 1.5),
        tf.atanh(x * 0.9),
        tf.math.xdivy(x, x + 3),
        tf.math.xlog1py(x, x + 2),
        tf.nn.l2_loss(x),
        tf.math.reduce_euclidean_norm(x, 1),
        tf.nn.lrn(x, 1, 2.0, 0.5, 0.75),
        raw.Inv(x=x + 2),
        raw.BatchMatMul(x=x, y=x, adj_y=True),
        raw.MaxPoolV2(input=x, ksize=[1, 2, 2, 1], strides=[1, 1, 1, 1], padding="SAME"),
    )


def discrete(x: tf.Tensor) -> Any:
    integers = tf.cast(x * 20, tf.int32)
    return flat(
        tf.where(x > 0.5),
        tf.dynamic_stitch([[0, 2], [2, 1]], [x, -x]),
        tf.truncatemod(integers, -7),
        tf.truncatediv(integers, 7),
        raw.Mod(x=x, y=0.3),
        raw.LinSpace(start=x[0, 0, 0, 0], stop=2.0, num=4),
        tf.math.in_top_k([0, 1, 2, 3, 0, 1], x[0, 0], 2),
        *raw.ListDiff(x=tf.range(9), y=integers[0, 0, 0]),
        tf.broadcast_dynamic_shape(tf.shape(x[:, :1]), [4, 1, 4]),
        raw.Reverse(tensor=x, dims=[False, True, False, True]),
        tf.random.stateless_normal([5], [3, 4]),
        tf.random.stateless_uniform([5], [3, 4], -7, 1000, tf.int32),
        tf.random.stateless_normal([5], tf.random.experimental.stateless_split([3, 4])[1]),
        tf.dynamic_stitch([[1, 1]], [x]),
        tf.tensor_scatter_nd_update(x, [[0], [0]], x),
        tf.cast(tf.constant([0.1, -6e4, 1e-7], tf.float16), tf.float32) * x[0, 0, 0, 0],
    )


def reductions(x: tf.Tensor) -> Any:
    joined = tf.concat([x, tf.sqrt(x * x + 1), tf.math.rsqrt(x * x + 1)], 2)
    return flat(
        tf.reduce_mean(joined, [0, 2]),
        tf.reduce_prod(x, 1),
        tf.reduce_max(1 / (x + 2), 0),
        tf.gather(x, [1, 1], axis=2),
    )


def op_models() -> dict[str, Model]:
    image: list[tuple[int, ...]] = [(2, 4, 6, 4)]
    return {
        "batch_norms": Model(batch_norms, image, with_gradient_ops=True),
        "blocks": Model(blocks, image, with_gradient_ops=True),
        "reductions": Model(reductions, image, with_gradient_ops=True),
        "resized": Model(resized, image),
        "moved": Model(moved, image),
        "arithmetic": Model(arithmetic, image),
        "discrete": Model(discrete, image, differentiable=False),
        "loop_with_branches": Model(loop_with_branches, [(2, 3)], with_gradient_ops=True),
    }
