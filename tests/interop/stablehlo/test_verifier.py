"""StableHLO's own verifier, which jaxlib has, accepts what we export."""

import os
import unittest
from pathlib import Path

from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import chlo, stablehlo

EXPORTS = Path(os.environ["UNIGRAD_EXPORTS"])


class VerifierTest(unittest.TestCase):
    def setUp(self) -> None:
        dialects = ir.DialectRegistry()
        _jax_mlir_ext.register_dialects(dialects)
        self.context = ir.Context()
        self.context.append_dialect_registry(dialects)
        stablehlo.register_dialect(self.context)
        chlo.register_dialect(self.context)

    def verify(self, text: str) -> None:
        self.assertTrue(ir.Module.parse(text, self.context).operation.verify())

    def verify_all(self, folder: str) -> None:
        paths = sorted((EXPORTS / folder).glob("*.mlir"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.stem):
                self.verify(path.read_text())
        print(f"\nVerified the text of {len(paths)} {folder}.")

    def test_accepts_every_row_of_the_op_table(self) -> None:
        self.verify_all("rows")

    def test_accepts_control_flow_second_derivatives_and_an_optimizer_step(self) -> None:
        self.verify_all("programs")

    def test_would_refuse_a_product_of_the_wrong_axes(self) -> None:
        text = (EXPORTS / "programs/mlp_small.mlir").read_text()
        with self.assertRaisesRegex(ir.MLIRError, "contracting dimension"):
            self.verify(
                text.replace("contracting_dimensions = [1]", "contracting_dimensions = [0]")
            )
