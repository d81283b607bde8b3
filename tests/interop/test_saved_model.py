"""SavedModels give TensorFlow's results, gradients and state, and TensorFlow loads what we save."""

import tempfile
import unittest
from pathlib import Path

import keras
import numpy as np
import saved_models
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.protobuf import saved_model_pb2

import unigrad as ug

RANDOM = np.random.default_rng(2)
layers = keras.layers


def floats(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def attention(x):
    x = layers.Embedding(20, 8, mask_zero=True)(x)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True))
    return layers.GlobalAveragePooling1D()(layers.Dense(8, "gelu")(layers.Dropout(0.5)(x)))


def recurrent(x):
    x = layers.Bidirectional(layers.GRU(5, return_sequences=True))(x)
    return layers.SimpleRNN(3)(layers.LSTM(4, return_sequences=True)(x))


def images(x):
    x = layers.Normalization(mean=0.5, variance=2.0)(layers.Resizing(12, 12)(x))
    x = layers.GroupNormalization(2)(layers.SeparableConv2D(4, 3, padding="same")(x))
    x = layers.Conv2DTranspose(4, 3, 2, activation="swish")(layers.BatchNormalization()(x))
    return layers.Dense(3, "softmax")(layers.Flatten()(layers.MaxPool2D(4)(layers.PReLU()(x))))


def video(x):
    x = layers.ConvLSTM2D(2, 2, return_sequences=True)(x)
    x = layers.UpSampling3D()(layers.AveragePooling3D(2)(layers.Conv3D(3, 2, padding="same")(x)))
    return layers.TimeDistributed(layers.Flatten())(x)


def categories(x):
    ids = layers.IntegerLookup(vocabulary=[7, 3, 12, 5])(x)
    buckets = layers.Discretization([0.0, 5.0, 7.0])(x)
    return layers.Dense(2)(layers.Embedding(5, 3)(ids) + layers.Embedding(4, 3)(buckets))


# Each with the open shape of its input, and a batch.
KERAS = {
    attention: ([None], np.array([[3, 9, 4, 0], [1, 2, 19, 7]], np.int32)),
    recurrent: ([None, 3], floats(2, 5, 3)),
    images: ([None, None, 3], floats(2, 9, 7, 3)),
    video: ([4, 5, 5, 2], floats(2, 4, 5, 5, 2)),
    categories: ([3], np.array([[3, 99, 12], [5, 7, -1]], np.int64)),
}


class SavedModels(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.path, self.saved = str(self.folder / "model"), str(self.folder / "saved")

    def close(self, ours, theirs, tolerance=1e-4):
        np.testing.assert_allclose(np.asarray(ours), theirs, rtol=tolerance, atol=tolerance)

    def test_keras_models_have_the_same_values_gradients_and_trainable_weights(self):
        for body, (shape, x) in KERAS.items():
            with self.subTest(body.__name__):
                keras.utils.set_random_seed(0)
                inputs = keras.Input(shape, dtype=x.dtype.name, name="x")
                theirs = keras.Model(inputs, body(inputs))
                theirs.export(self.path + body.__name__, verbose=False)
                model = ug.load_model(self.path + body.__name__)
                with tf.GradientTape() as tape:
                    y = theirs(x)
                    loss = tf.reduce_sum(tf.sin(y))
                self.close(model(x)["output_0"], y)

                f = model.function("output_0")
                ours = ug.grad(lambda w, f=f, x=x: ug.sum(ug.sin(f(w, x))))(model.trainable_weights)
                wanted = tape.gradient(loss, theirs.trainable_weights)
                self.assertEqual(len(ours), len(wanted))
                for weight, gradient in zip(theirs.trainable_weights, wanted, strict=True):
                    name = next(n for n in ours if n in (weight.path, weight.path + "_1"))
                    self.close(ours[name], tf.convert_to_tensor(gradient), 1e-3)

    def test_mobilenet_is_tuned_and_tensorflow_gives_our_outputs(self):
        keras.utils.set_random_seed(0)
        net = keras.applications.MobileNetV2(
            (64, 64, 3), weights=None, classes=4, classifier_activation=None
        )
        x, labels = floats(8, 64, 64, 3), np.arange(8) % 4
        for layer in net.layers:
            if isinstance(layer, layers.BatchNormalization):
                layer.momentum = 0.0
        net(floats(32, 64, 64, 3), training=True)  # Fits the statistics to such images.
        net.export(self.path, verbose=False)
        model = ug.load_model(self.path)
        self.close(model(x)["output_0"], net(x), 1e-3)
        weights = model.trainable_weights
        self.assertEqual(len(weights), len(net.trainable_weights))

        logits = model.function("output_0")

        @ug.function
        @ug.value_and_grad
        def step(w):
            return -ug.mean(ug.log_softmax(logits(w, x))[np.arange(8), labels])

        losses = []
        for _ in range(6):
            loss, gradients = step(weights)
            norm = ug.sqrt(sum(ug.sum(g * g) for g in gradients.values()))
            weights = {name: w - 0.003 / norm * gradients[name] for name, w in weights.items()}
            losses.append(float(loss))
        self.assertLess(losses[-1], 0.8 * losses[0])
        model.weights.update(weights)
        model.save(self.saved)
        reloaded = tf.saved_model.load(self.saved)
        self.close(model(x)["output_0"], reloaded.serve(x), 1e-3)
        self.assertGreater(np.abs(reloaded.serve(x) - net(x)).max(), 0.05)

    def test_a_keras_model_that_tensorflow_saved_is_restored_by_its_objects(self):
        theirs, x = keras.Sequential([keras.Input([3]), layers.Dense(2)]), floats(4, 3)
        tf.saved_model.save(theirs, self.path)
        model = ug.load_model(self.path)
        self.close(model(x)["output_0"], theirs(x))
        self.assertEqual(len(model.trainable_weights), 2)
        model.weights.update({name: w + 1 for name, w in model.trainable_weights.items()})
        model.save(self.saved)
        again = tf.saved_model.load(self.saved).signatures["serving_default"]
        self.close(again(tf.constant(x))["output_0"], theirs(x) + x.sum(1, keepdims=True) + 1)

    def test_each_op_that_writes_leaves_what_tensorflow_does(self):
        module = saved_models.updates()
        tf.saved_model.save(module, self.path, module.all)
        model = ug.load_model(self.path)
        start, initial = dict(model.weights), [v.numpy() for v in module.v]
        for name, function in module.all.items():
            with self.subTest(name):
                model.weights.update(start)
                for variable, value in zip(module.v, initial, strict=True):
                    variable.assign(value)
                for g in (floats(4, 3), floats(4, 3)):
                    self.close(model.signature(name)(g)["all"], function(g)["all"], 1e-5)

    def test_state_strings_and_assets_survive_two_saves_in_one_place(self):
        saved_models.write_version_2(Path(self.path), self.folder)
        model = ug.load_model(self.path)
        for total in (3, 6):
            model.signature("count")(3)
            model.save(self.saved)
            theirs = tf.saved_model.load(self.saved)
            self.assertEqual(theirs.calls.numpy(), total)
            self.assertEqual(theirs.label.numpy(), b"kept")
            self.close(theirs.signatures["find"](tf.constant([20, 5], tf.int64))["id"], [2, -1])

    def test_a_text_model_with_partitions_is_trained_and_restored_by_a_session(self):
        saved_models.write_version_1(Path(self.path))
        binary = Path(self.path, "saved_model.pb")
        message = saved_model_pb2.SavedModel.FromString(binary.read_bytes())
        binary.with_suffix(".pbtxt").write_text(text_format.MessageToString(message))
        binary.unlink()
        model, x = ug.load_model(self.path), floats(3, 4)
        model.signature("train")(x)
        model.weights["w/part_1"] = np.full([4, 1], 7.0)
        model.save(self.saved)
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            tf.compat.v1.saved_model.load(session, ["serve"], self.saved)
            y, step = session.run(["y:0", "step:0"], {"x:0": x})
        self.assertEqual(step, 1)
        self.close(model(x)["y"], y)
        self.close(y[:, 1], 7 * x.sum(1))

    def test_loops_and_branches_of_version_1_write_to_variables(self):
        tf1 = tf.compat.v1
        for resource in (False, True):
            with self.subTest(resource), tf.Graph().as_default(), tf1.Session() as session:
                tf1.disable_control_flow_v2()
                self.addCleanup(tf1.enable_control_flow_v2)
                v = tf1.Variable(1.0, name="v", use_resource=resource)
                n = tf1.placeholder(tf.int32, [])

                def body(i, v=v):
                    update = tf.cond(i < 2, lambda: v.assign_add(1.0), lambda: v.assign_sub(0.25))
                    with tf.control_dependencies([update]):
                        return i + 1

                loop = tf.while_loop(lambda i, n=n: i < n, body, [0], parallel_iterations=1)
                with tf.control_dependencies(tf.nest.flatten(loop)):
                    y = 2 * v.read_value()
                session.run(v.initializer)
                tf1.saved_model.simple_save(session, f"{self.path}{resource}", {"n": n}, {"y": y})
                model = ug.load_model(f"{self.path}{resource}")
                for trips in (5, 0, 1):
                    self.close(model(trips)["y"], session.run(y, {n: trips}))

    def test_a_checkpoint_opens_by_its_folder_prefix_or_file(self):
        values = {"a": floats(300, 70), "b": np.arange(5, dtype=np.int16), "c": np.bool_(True)}
        checkpoint = tf.train.Checkpoint(**{k: tf.Variable(v) for k, v in values.items()})
        policy = tf.train.experimental.MaxShardSizePolicy(20_000)
        options = tf.train.CheckpointOptions(experimental_sharding_callback=policy)
        prefix = checkpoint.save(self.folder / "ckpt", options)
        for path in (self.folder, prefix, prefix + ".index"):
            tensors = ug.load_safetensors(path)
            for name, value in values.items():
                self.close(tensors[f"{name}/.ATTRIBUTES/VARIABLE_VALUE"], value, 0)
