// Every rank of a job runs these. Collectives expects three ranks, and the other suites two.

#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "tests/support/plugins.h"
#include "unigrad/mpi.h"

namespace {

int reductions = 0;
bool reductions_fail = false;

}  // namespace

// MPI's profiling interface lets a program stand in for any of its functions.
extern "C" [[gnu::visibility("default")]] int MPI_Allreduce(const void* from, void* to, int count,
                                                            MPI_Datatype type, MPI_Op op,
                                                            MPI_Comm communicator) {
  ++reductions;
  return PMPI_Allreduce(from, to, reductions_fail ? -1 : count, type, op, communicator);
}

namespace ug::test {
namespace {

Tensors Reduce(UG_Context* c, const Tensors& in, const char* reduction, UG_Status* s) {
  Tensors out(in.size());
  UG_MpiAllReduce(c, in.data(), static_cast<int32_t>(in.size()), reduction, out.data(), s);
  return out;
}
Tensors Sums(UG_Context* c, const Tensors& in, UG_Status* s) { return Reduce(c, in, "sum", s); }
Tensors Means(UG_Context* c, const Tensors& in, UG_Status* s) { return Reduce(c, in, "mean", s); }

Tensors FromRankOne(UG_Context* c, const Tensors& in, UG_Status* s) {
  Tensors out(in.size());
  UG_MpiBroadcast(c, in.data(), static_cast<int32_t>(in.size()), 1, out.data(), s);
  return out;
}

class Collectives : public ModeTest {
 protected:
  const double rank = UG_MpiRank(status);
};
UG_TEST_IN_EVERY_MODE(Collectives);

TEST_P(Collectives, MoveEveryDtypeInOneCall) {
  const struct {
    Array own;
    Values sum, mean, of_rank_one;
  } cases[] = {
      {{UG_FLOAT32, {2}, {rank, 0.5}}, {3, 1.5}, {1, 0.5}, {1, 0.5}},
      {{UG_UINT8, {1}, {200 + rank}}, {603 % 256}, {201}, {201}},
      {{UG_FLOAT64, {}, {rank * rank}}, {5}, {5.0 / 3}, {1}},
      {{UG_FLOAT32, {0, 2}, {}}, {}, {}, {}},
      {{UG_INT32, {2}, {2e9, -rank * rank}}, {6e9 - 0x1p32, -5}, {2e9, -1}, {2e9, -1}},
      {{UG_INT64, {1}, {rank * 0x1p40}}, {0x3p40}, {0x1p40}, {0x1p40}},
      {{UG_BOOL, {3}, {0, std::min(rank, 1.0), 1}}, {0, 1, 1}, {0, 0, 1}, {0, 1, 1}},
      {{UG_FLOAT16, {1}, {32768}}, {HUGE_VAL}, {32768}, {32768}},
      {{UG_BFLOAT16, {1}, {rank == 0 ? 256. : 1}}, {258}, {86}, {1}},
      {{UG_INT8, {1}, {-100}}, {-44}, {-100}, {-100}},
      {{UG_UINT32, {1}, {4e9}}, {12e9 - 0x2p32}, {4e9}, {4e9}},
      {{UG_UINT64, {1}, {0x1p62}}, {0x3p62}, {0x1p62}, {0x1p62}},
      {{UG_FLOAT32, {1, 1}, {-rank}}, {-3}, {-1}, {-1}},
  };
  Tensors in;
  for (const auto& c : cases) in.push_back(Make(c.own));
  const int n = static_cast<int>(in.size());
  const Tensors sums = Run(n, in, Sums), means = Run(n, in, Means),
                copies = Run(n, in, FromRankOne);
  for (int i = 0; i < n; ++i) {
    EXPECT_EQ(UG_TensorType(sums[i]), cases[i].own.dtype);
    EXPECT_TRUE(Holds(sums[i], cases[i].own.shape, cases[i].sum)) << i;
    EXPECT_TRUE(Holds(means[i], cases[i].own.shape, cases[i].mean)) << i;
    EXPECT_TRUE(Holds(copies[i], cases[i].own.shape, cases[i].of_rank_one)) << i;
  }
}

TEST_P(Collectives, ComplexNumbersAreSummedByParts) {
  UG_Tensor* parts = F32({2}, {1, 2});
  UG_Tensor* sum = Run(1, {UG_Complex(ctx, parts, UG_Neg(ctx, parts, status), status)}, Sums)[0];
  EXPECT_TRUE(Holds(UG_Real(ctx, sum, status), {2}, {3, 6}));
  EXPECT_TRUE(Holds(UG_Imag(ctx, sum, status), {2}, {-3, -6}));
}

TEST_P(Collectives, ManyTensorsShareAMessageAndAbsentOnesStayAbsent) {
  reductions = 0;
  const Tensors out =
      Run(41, Tensors(40, F32({2}, {1, rank})), [](UG_Context* c, Tensors in, UG_Status* s) {
        in.insert(in.begin(), nullptr);
        return Sums(c, in, s);
      });
  EXPECT_EQ(reductions, 2);  // One to agree, and one for the elements.
  EXPECT_EQ(out[0], nullptr);
  EXPECT_TRUE(Holds(out[40], {2}, {3, 3}));
}

TEST_P(Collectives, AreNeitherMergedNorDropped) {
  reductions = 0;
  Run(0, {F32({}, {1})}, [](UG_Context* c, const Tensors& in, UG_Status* s) {
    Sums(c, in, s);
    Sums(c, in, s);
    return Tensors{};
  });
  EXPECT_EQ(reductions, 4);
}

// With x = 1, 2, 3 and seeds u = 1, 2, 3, the ranks' targets add up to 6 y^2.
TEST_P(Collectives, HaveGradientsOfTwoOrders) {
  const double at_root = rank == 1 ? 1 : 0;
  const struct {
    Model collective;
    double first, second;
  } cases[] = {{Sums, 12 * 6, 12 * 3},
               {Means, 12 * 2 / 3.0, 12 / 3.0},
               {FromRankOne, 12 * 2 * at_root, 12 * at_root}};
  UG_Tensor* x = F64({}, {rank + 1});
  for (const auto& row : cases) {
    UG_Function* squared = Function(1, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      return Tensors{UG_Square(c, row.collective(c, in, s)[0], s)};
    });
    const Model call = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      return harness::Call(c, squared, in, s);
    };
    const Model first = harness::GradientOf(call, 1);
    const Model second = harness::GradientOf(first, 2);
    EXPECT_TRUE(Holds(Run(1, {x, x}, first)[0], {}, {row.first}));
    EXPECT_TRUE(Holds(Run(2, {x, x, F64({}, {1})}, second)[0], {}, {row.second}));
    // The tapes are outside the function here.
    EXPECT_TRUE(
        Holds(second(ctx, {x, F64({}, {rank + 1}), F64({}, {1})}, status)[0], {}, {row.second}));
  }
}

// Each trip multiplies the sum of the carries by the sum of the weights, 6.
TEST_P(Collectives, RunInALoopAndItsGradient) {
  const Model loop = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Function* body = Function(1, [](UG_Context* b, const Tensors& v, UG_Status* t) {
      return Sums(b, {UG_Mul(b, v[0], v[1], t)}, t);
    });
    Tensors out(1);
    UG_Scan(c, body, in.data(), 1, &in[1], 1, out.data(), 1, nullptr, s);
    return out;
  };
  const Tensors in = {F64({}, {1}), F64({3}, Values(3, rank + 1))};
  EXPECT_TRUE(Holds(Run(1, in, loop)[0], {}, {216}));
  const Tensors gradients = Run(2, {in[0], in[1], in[0]}, harness::GradientOf(loop, 2));
  EXPECT_TRUE(Holds(gradients[0], {}, {3 * 36 * (rank + 1)}));
  EXPECT_TRUE(Holds(gradients[1], {3}, Values(3, 3 * 36)));
}

TEST_P(Collectives, RanksThatDisagreeAllFailAndMayGoOn) {
  Run(1, {rank == 2 ? F32({3, 2}, Values(6)) : F32({2, 3}, Values(6))}, Sums);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT,
                     "AllReduce: the ranks disagree: rank 0 takes the sum of float32[2,3], but "
                     "rank 2 takes the sum of float32[3,2]"));
  UG_Tensor* x = F32({}, {1});
  Run(1, {x}, rank == 1 ? FromRankOne : Means);
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "but rank 1 takes rank 1's copy of float32[]"));
  EXPECT_TRUE(Holds(Run(1, {x}, Sums)[0], {}, {3}));
}

TEST_P(Collectives, RanksMustAgreeOnWhichInputsAreAbsent) {
  for (const bool lacks_both : {false, true}) {
    Run(2, {F32({}, {1})}, [&](UG_Context* c, const Tensors& in, UG_Status* s) {
      if (rank != 1) return Sums(c, {in[0], nullptr}, s);
      return Sums(c, {nullptr, lacks_both ? nullptr : in[0]}, s);
    });
    EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT,
                       "the sum of float32[], nothing, but rank 1 takes the sum of nothing, "));
  }
}

TEST_P(Collectives, PassGradientsBesideAnAbsentInput) {
  const Model beside = [](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{FromRankOne(c, {nullptr, Sums(c, {in[0], nullptr}, s)[0]}, s)[1]};
  };
  UG_Tensor* x = F64({}, {rank});
  EXPECT_TRUE(Holds(Run(1, {x, x}, harness::GradientOf(beside, 1))[0], {}, {3}));
}

TEST_P(Collectives, ArePluginOpsThatCheckTheirAttributes) {
  UG_LoadPlugin(UNIGRAD_MPI_LIBRARY, status);
  EXPECT_TRUE(Holds(Run(1, {}, harness::OpModel("MpiRank", {}))[0], {}, {rank}));
  EXPECT_TRUE(Holds(Run(1, {}, harness::OpModel("MpiSize", {}))[0], {}, {3}));
  Run(1, {F32({}, {1})}, harness::OpModel("Broadcast", {{"root", 3}}));
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "Broadcast: root 3 is outside [0, 3)"));
  Run(1, {F32({}, {1})}, harness::OpModel("AllReduce", {{"reduction", "max"}}));
  EXPECT_TRUE(Failed(UG_INVALID_ARGUMENT, "reduction is 'max'"));
}

class Large : public ApiTest {
 protected:
  // Each of two ranks sends 0, 1, 2, ... times its number, between two small tensors.
  void Moves(int64_t size) {
    const auto number = [&](int64_t n) {
      return UG_NewScalar(ctx, UG_INT64, static_cast<double>(n), status);
    };
    const auto ramp = [&](int64_t step) {
      return Execute(ctx, "Range", {}, {number(0), number(size * step), number(step)}, status)
          .at(0);
    };
    const int64_t own = UG_MpiRank(status) + 1;
    const Tensors in = {number(own), ramp(own), number(-own)};
    for (const int64_t factor : {3, 2}) {
      const Owned<UG_Context> scope(UG_NewScope(ctx, status));
      const Tensors out = (factor == 3 ? Sums : FromRankOne)(scope.get(), in, status);
      const auto* data = static_cast<const int64_t*>(UG_TensorData(out[1], status));
      ASSERT_TRUE(Ok());
      int64_t right = 0;
      while (right < size && data[right] == right * factor) ++right;
      EXPECT_EQ(right, size);
      EXPECT_EQ(UG_ReadScalar(out[0], status), factor);
      EXPECT_EQ(UG_ReadScalar(out[2], status), -factor);
    }
  }
};

TEST_F(Large, ATensorSpansSeveralMessages) { Moves((int64_t{1} << 22) + 5); }

// It takes 9 GB.
TEST_F(Large, DISABLED_ATensorOfMoreThan2To31Bytes) { Moves((int64_t{1} << 28) + 5); }

using OwnMpi = ApiTest;

TEST_F(OwnMpi, TheProgramMayStartAndEndIt) {
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  UG_Tensor* x = F32({}, {1});
  EXPECT_TRUE(Holds(Sums(ctx, {x}, status)[0], {}, {2}));
  if (level < MPI_THREAD_SERIALIZED) {
    std::thread([&] { Sums(ctx, {x}, status); }).join();
    EXPECT_TRUE(Failed(UG_FAILED_PRECONDITION, "initialised for one thread"));
  }
  MPI_Finalize();
  Sums(ctx, {x}, status);
  EXPECT_TRUE(Failed(UG_FAILED_PRECONDITION, "MPI has been finalised"));
}

using Start = ApiTest;

TEST_F(Start, LeavesTheErrorHandlerOfTheWorldAlone) {
  EXPECT_TRUE(Holds(Sums(ctx, {F32({}, {1})}, status)[0], {}, {2}));
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  EXPECT_EQ(handler, MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
}

using EarlyExit = ApiTest;

TEST_F(EarlyExit, IsAnErrorOnTheOtherRanksAndNoHang) {
  if (UG_MpiRank(status) == 1) return;
  Sums(ctx, {F32({}, {1})}, status);
  EXPECT_TRUE(Failed(UG_ABORTED, "rank 1 has exited"));
  FromRankOne(ctx, {F32({}, {1})}, status);
  EXPECT_TRUE(Failed(UG_ABORTED, "a rank has exited"));
}

using Failure = ApiTest;

TEST_F(Failure, OfMpiBecomesAStatusAndEndsTheCollectives) {
  MPI_Init(nullptr, nullptr);
  reductions_fail = true;
  EXPECT_EQ(Sums(ctx, {F32({}, {1})}, status)[0], nullptr);
  EXPECT_TRUE(Failed(UG_UNAVAILABLE, "AllReduce: MPI_Allreduce failed: "));
  reductions_fail = false;
  Sums(ctx, {F32({}, {1})}, status);
  EXPECT_TRUE(Failed(UG_UNAVAILABLE, "earlier, MPI_Allreduce failed"));
  MPI_Finalize();
}

}  // namespace
}  // namespace ug::test
