"""The baseline's check allows each kind of addition and refuses each kind of change."""

import unittest

import baseline
import header

HEADER = """
typedef struct UG_Thing UG_Thing;
typedef int32_t UG_Code;
typedef int32_t UG_Colour;
enum { UG_RED = 1, /* Or crimson; a comment may hold {, } and ;. */ UG_BLUE = 2 };
typedef void (*UG_Visit)(UG_Thing* thing, void* user);
typedef struct UG_Table {
  size_t struct_size;
  void (*paint)(UG_Thing* thing, UG_Colour colour);
  int32_t width;
} UG_Table;
UG_Code UG_Paint(UG_Thing* thing, UG_Colour colour, void (*destroy)(void*));
"""
OTHERS = """soname libunigrad libunigrad.so.1
symbol libunigrad UG_Paint@UNIGRAD_1.0
op Pool (x) -> (y) pure
op Pool accepts x: float32 int32
op Pool attribute alpha: float = 0.2
op Pool attribute note: string = ''
op Pool attribute padding: string required
op Pool allows padding: SAME
op Pool is differentiable"""


def facts(old: str = "", new: str = "") -> set[str]:
    """The facts of the sample, with one piece of text replaced."""
    assert old in HEADER + OTHERS
    (source,) = header.parse({"sample.h": HEADER.replace(old, new)})
    return {*baseline.declared(source), *OTHERS.replace(old, new).splitlines()}


class BaselineTest(unittest.TestCase):
    def test_additions_pass(self) -> None:
        for old, new in [
            ("UG_BLUE = 2", "UG_BLUE = 2, UG_GREEN = 3"),
            ("int32_t width;", "int32_t width; int32_t height;"),
            ("UG_Code UG_Paint", "void UG_Wash(void);\nUG_Code UG_Paint"),
            ("UG_Thing* thing", "UG_Thing* renamed"),
            ("float32 int32", "float32 float64 int32"),
            ("SAME", "SAME\nop Pool allows padding: VALID"),
            ("pure", "pure\nop Pool attribute beta: int = 0"),
            ("pure", "pure\nop Other () -> () pure\nop Other attribute n: int required"),
        ]:
            with self.subTest(new):
                self.assertEqual(baseline.breaches(facts(), facts(old, new)), [])

    def test_changes_fail(self) -> None:
        for old, new in [
            ("UG_BLUE = 2", "UG_BLUE = 3"),
            ("UG_RED = 1,", ""),
            ("typedef int32_t", "typedef int64_t"),
            ("void* user", "void* user, int32_t more"),
            ("size_t struct_size;", "size_t struct_size; int32_t inserted;"),
            ("UG_Colour colour);", "double colour);"),
            ("UG_Code UG_Paint", "void UG_Paint"),
            ("UG_Thing* thing, UG_Colour colour,", "UG_Colour colour, UG_Thing* thing,"),
            ("UNIGRAD_1.0", "UNIGRAD_1.1"),
            ("so.1", "so.2"),
            ("(x) ->", "(x, z) ->"),
            ("pure", "stateful"),
            ("float32 int32", "float32"),
            ("= 0.2", "= 0.3"),
            ("SAME", "VALID"),
            ("\nop Pool is differentiable", ""),
            ("pure", "pure\nop Pool attribute beta: int required"),
            ("pure", "pure\nop Pool allows note: only"),
        ]:
            with self.subTest(new):
                self.assertNotEqual(baseline.breaches(facts(), facts(old, new)), [])

    def test_a_library_that_is_not_built_is_let_be(self) -> None:
        optional = {
            "soname libextra libextra.so.1",
            "symbol libextra UG_Extra@EXTRA_1.0",
            "op libextra.Extra () -> () pure",
        }
        self.assertEqual(baseline.breaches(facts() | optional, facts()), [])

    def test_headers_and_libraries_must_agree(self) -> None:
        self.assertEqual(baseline.mismatches(facts()), [])
        self.assertEqual(
            baseline.mismatches(facts("UG_Paint@UNIGRAD_1.0", "leaked")),
            [
                "declared, but not exported: UG_Paint",
                "exported, but not declared: leaked",
                "has no version: leaked",
            ],
        )

    def test_what_the_parser_does_not_know_is_an_error(self) -> None:
        for source in [
            *("enum { UG_A };", "void UG_Log(int32_t n, ...);", "#pragma pack(1)"),
            *("int32_t UG_count;", "void UG_Set(double x[2]);", "void UG_A(void), UG_B(void);"),
        ]:
            with self.subTest(source), self.assertRaises(ValueError):
                header.parse({"sample.h": source})


if __name__ == "__main__":
    unittest.main()
