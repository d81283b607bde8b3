"""ONNX Runtime loads what the fine-tuning example saves, and computes from it what unigrad does."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnxruntime

BIN = Path(os.environ["UNIGRAD_BIN"])
DOWNLOAD = Path(__file__).resolve().parents[3] / "examples" / "finetune" / "download"
FORTUNES = "/usr/share/games/fortunes"


class FineTuned(unittest.TestCase):
    def test_minilm_gives_our_outputs_in_onnx_runtime(self):
        home = Path(subprocess.check_output([DOWNLOAD], text=True).strip())
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        files = [home / "model.onnx", home / "vocab.txt", FORTUNES, "tuned.onnx", "head"]
        subprocess.run([BIN / "finetune", *files, "10", "1"], cwd=folder, check=True)

        ids = np.random.default_rng(0).integers(1000, 30000, (3, 11))
        mask = (np.arange(11) < np.array([[11], [7], [2]])).astype(np.int64)
        feeds = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        np.savez(folder / "feeds.npz", **feeds)
        options = ["--feed", "feeds.npz", "--fetch", "last_hidden_state=ours.npy"]
        subprocess.run([BIN / "unigrad", "run", "tuned.onnx", *options], cwd=folder, check=True)

        before, after = (
            onnxruntime.InferenceSession(path).run(None, feeds)[0]
            for path in (home / "model.onnx", folder / "tuned.onnx")
        )
        np.testing.assert_allclose(np.load(folder / "ours.npy"), after, rtol=1e-4, atol=1e-4)
        self.assertGreater(np.abs(after - before).max(), 1e-2)
