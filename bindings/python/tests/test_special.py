"""Special functions in their tails. The expected values are mpmath's, from 50 digits or more."""

from typing import Any

import numpy as np
import pytest

import unigrad as ug

# The function, x, and there its value and first two derivatives.
TAILS: list[tuple[Any, float, float, float, float]] = [
    (ug.ndtr, -37, 5.725571222524577e-300, 2.1200065515246056e-298, 7.84402424064104e-297),
    (ug.ndtr, -11, 1.9106595744986757e-28, 2.1188192535093534e-27, 2.330701178860289e-26),
    (ug.ndtr, 6, 0.9999999990134123, 6.075882849823285e-09, -3.645529709893971e-08),
    (ug.log_ndtr, -2.0**40, -6.044629098073146e+23, 1099511627776.0, -1.0),
    (ug.log_ndtr, -300, -45006.62273211866, 300.0033332592634, -0.999988889629561),
    (ug.log_ndtr, -12.5, -81.57596787074388, 12.579007304406977, -0.9938334592368577),
    (ug.log_ndtr, -11.5, -69.49370912909535, 11.585688609767972, -0.992761550175651),
    (ug.log_ndtr, 0, -0.6931471805599453, 0.7978845608028654, -0.6366197723675814),
    (ug.log_ndtr, 9, -1.1285884059538405e-19, 1.0279773571668915e-18, -9.251796214502023e-18),
    (ug.log_ndtr, 30, -4.906713927148187e-198, 1.4736461348785476e-196, -4.420938404635642e-195),
    (ug.ndtri, 2.0**-400, -23.374621317326742, 1.102712806108348e+119, -2.8422967609290883e+239),
    (ug.ndtri, 2.0**-40, -7.047700256664409, 153041962753.65466, -1.65070124436729e+23),
    (ug.ndtri, 0.25, -0.6744897501960817, 3.1468650805610925, -6.679310007532782),
    (ug.ndtri, 1 - 2.0**-20, 4.7630010342678135, 211510.08497377572, 213080072194.79733),
    (ug.erfinv, 2.0**-60, 7.686793263128236e-19, 0.886226925452758, 1.207438662255359e-18),
    (ug.erfinv, -0.5, -0.4769362762044699, 1.1125848189719498, -1.1807463499934),
    (ug.erfinv, 1 - 2.0**-23, 3.7439211627767994, 1083994.552340263, 8798545616559.139),
    (ug.i0, 0, 1.0, 0.0, 0.5),
    (ug.i0, -19.5, 26760525.339838766, -26065069.264457166, 25423855.121148653),
    (ug.i0, 90, 5.139238345508664e+37, 5.110606815256598e+37, 5.082453825339146e+37),
    (ug.i0, 712, 2.4684110577627523e+307, 2.4666770135246153e+307, 2.464946623754993e+307),
    (ug.i1, 0, 0.0, 0.5, 0.0),
    (ug.i1, 2.0**-20, 4.768371582031792e-07, 0.5000000000001705, 3.576278686523889e-07),
    (ug.i1, -3, -3.9533702174026093, 3.5630025133974876, -3.204966070425959),
    (ug.i1, 712, 2.4666770135246153e+307, 2.464946623754993e+307, 2.4632198756176667e+307),
    (ug.i0e, 0.5, 0.6450352704491501, -0.4886144672642784, 0.6643873281588133),
    (ug.i0e, 9.5, 0.13125126081426788, -0.007113013159386102, 0.0011588423551004375),
    (ug.i0e, 19.5, 0.09093943209515648, -0.0023633460008416307, 0.00018432861223121797),
    (ug.i0e, 20.5, 0.08866442901574524, -0.002190315521658003, 0.00016238160458004194),
    (ug.i0e, 2.0**30, 1.2174752210933706e-05, -5.669310788516123e-15, 7.91993568162822e-24),
    (ug.i1e, 2.0**-20, 4.7683670345604516e-07, 0.49999904632653625, -0.9999982118622484),
    (ug.i1e, 9.5, 0.12413824765488178, -0.005954170804285665, 0.0008434055152108711),
    (ug.i1e, 20.5, 0.08647411349408725, -0.0020279339170779604, 0.0001423102664352714),
    (ug.i1e, 2.0**30, 1.2174752205264395e-05, -5.669310780596188e-15, 7.919935663188183e-24),
    (ug.digamma, 2.0**-30, -1073741824.5772157, 1.152921504606847e+18, -2.4758800785707605e+27),
    (ug.digamma, 1.4616317749023438,
     -3.5810267580999175e-07, 0.9676725731509336, -0.8855269119393177),
    (ug.digamma, 7.5, 1.9467574842460869, 0.1426158966967038, -0.020305252536644666),
    (ug.digamma, 8.5, 2.08009081757942, 0.12483811891892602, -0.015564511795903924),
    (ug.digamma, 2.0**30, 20.794415416332697, 9.313225750491594e-10, -8.673617387961971e-19),
    (ug.digamma, -2.25, 4.158583564657972, 19.37941051186914, 123.89694977406016),
]  # fmt: skip

# The function, a, x, and there its value, its derivative by x, and its first two by a.
GAMMA_TAILS: list[tuple[Any, float, float, list[float]]] = [
    (ug.gammainc, 2.5, 1e-20,
     [3.009011112255e-51, 7.522527780637e-31, -1.418894932249e-49, 6.689784925572e-48]),
    (ug.gammaincc, 3, 600,
     [4.786642678691e-256, -4.770713795408e-256, 2.621076860834e-255, 1.416349185297e-254]),
    (ug.gammaincc, 1e-09, 0.5,
     [5.597735950695e-10, -1.213061319285e-09, 0.5597735953629, 0.5867595818599]),
    (ug.gammainc, 200, 20,
     [4.663501789079e-124, 4.199725011336e-123, -1.075231794872e-123, 2.476765352293e-123]),
    (ug.gammainc, 500000, 499000,
     [0.07858029198714, 0.000207692129283, -0.0002074843677151, 4.153843275885e-07]),
    (ug.gammaincc, 4e+06, 4.04e+06,
     [1.034295698465e-88, -1.026628053479e-90, 1.03174421131e-90, 1.026619647225e-92]),
]  # fmt: skip

# a, b, x, and there the value and the derivative by x.
BETA_TAILS = [
    (0.5, 0.5, 1e-30, 6.366197723675813e-16, 318309886183790.7),
    (30, 2.5, 0.01, 1.2949980906943202e-58, 3.883096076166637e-55),
    (0.001, 3, 0.7, 0.9999883106100464, 0.00012871843117221696),
    (2, 1e09, 1e-09, 0.26424111802499484, 367879441.7232615),
    (4000, 6000, 0.3, 1.6439501937182787e-100, 7.844698953922361e-97),
]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("f", list(dict.fromkeys(row[0] for row in TAILS)))
def test_tails_keep_their_digits_to_the_second_derivative(f: Any, dtype: Any) -> None:
    info = np.finfo(dtype)
    table = np.array([row[1:] for row in TAILS if row[0] is f])
    table = table[((table == 0) | (abs(table) > info.tiny) & (abs(table) < info.max)).all(1)]
    # The rounding of an exponent is magnified by its size, and each derivative cancels some digits.
    for order, epsilons in enumerate([1000, 1000, 20000 if dtype is np.float64 else 2000]):
        actual = ug.function(f)(table[:, 0].astype(dtype)).numpy()
        assert actual.dtype == dtype
        np.testing.assert_allclose(actual, table[:, 1 + order], epsilons * float(info.eps))
        f = ug.grad(lambda x, f=f: f(x).sum())


@pytest.mark.parametrize(("f", "a", "x", "expected"), GAMMA_TAILS)
def test_incomplete_gamma_holds_for_any_shape(f: Any, a: float, x: float, expected: Any) -> None:
    parts = f, ug.grad(f, 1), ug.grad(f), ug.grad(ug.grad(f))
    actual = ug.function(lambda a, x: ug.stack([part(a, x) for part in parts]))(float(a), float(x))
    np.testing.assert_allclose(actual[:3], expected[:3], 1e-11)
    np.testing.assert_allclose(actual[3], expected[3], 1e-9)


@pytest.mark.parametrize(("a", "b", "x", "value", "slope"), BETA_TAILS)
def test_incomplete_beta_holds_for_any_shapes(
    a: float, b: float, x: float, value: float, slope: float
) -> None:
    f = ug.function(ug.value_and_grad(lambda x: ug.betainc(a, b, x)))
    np.testing.assert_allclose(np.array(f(x)), [value, slope], 1e-12)


def test_a_bessel_function_has_its_taylor_series_at_zero() -> None:
    f: Any = ug.i0
    for expected in (0, 1 / 2, 0, 3 / 8, 0):
        f = ug.grad(f)
        assert float(ug.function(f)(0.0)) == pytest.approx(expected, 1e-14)


def test_quantiles_invert_their_distributions() -> None:
    x = np.linspace(-37, 3, 401)
    np.testing.assert_allclose(ug.ndtri(ug.ndtr(x)), x, 1e-14, 1e-15)
    y = np.linspace(-1, 1, 401)
    np.testing.assert_allclose(ug.erf(ug.erfinv(y)), y, 1e-15)


def test_operands_are_promoted_to_floats() -> None:
    sides = ug.hypot(np.array([3, 5]), np.array([4, 12]))
    assert sides.dtype == np.float64 and sides.tolist() == [5, 13]
    assert ug.gammainc(2, np.ones(3, np.float32)).dtype == np.float32
    assert ug.i0(ug.ones(2, ug.bfloat16)).dtype == ug.bfloat16
    assert float(ug.gammaln(5)) == pytest.approx(np.log(24), 1e-15)


@pytest.mark.parametrize("outer", [ug.grad, ug.jacfwd])
@pytest.mark.parametrize("inner", [ug.grad, ug.jacfwd])
def test_a_modulus_of_zero_has_no_wrong_curvature(outer: Any, inner: Any) -> None:
    def power(t: Any) -> Any:
        return abs(t * (1 + 1j)) ** 2

    def masked(t: Any) -> Any:
        return ug.where(t > 1, ug.hypot(t, t), t * t)

    def scaled(t: Any) -> Any:
        return ug.sum(ug.hypot(t * np.array([0, 3]), t * np.array([0, 4])) ** 2)

    for run in (lambda f: f, ug.jit):
        assert float(run(inner(power))(0.0)) == 0
        assert np.isnan(float(run(outer(inner(power)))(0.0)))
        assert float(run(outer(inner(power)))(0.5)) == pytest.approx(4)
        assert float(run(outer(inner(masked)))(0.0)) == 2
        assert float(run(outer(inner(scaled)))(1.0)) == pytest.approx(50)
