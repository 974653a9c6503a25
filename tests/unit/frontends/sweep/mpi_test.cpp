#include "tests/unit/frontends/sweep/sweep_test.hpp"

namespace nef::test {
namespace {

using SweepWithoutMpiTest = SweepTest;

TEST_F(SweepWithoutMpiTest, SingleProcessDoesNotLoadMpi) {
  const std::string loader_log = run("LD_DEBUG=files nefsim sweep clock.yaml").err;
  EXPECT_THAT(loader_log, HasSubstr("libnefsim.so"));
  EXPECT_THAT(loader_log, AllOf(Not(HasSubstr("libmpi")), Not(HasSubstr("nefsim_mpi"))));
}

TEST_F(SweepWithoutMpiTest, RejectsMultipleRanks) {
  // Copy the library to a directory without the MPI module. LD_PRELOAD overrides both RPATH and
  // RUNPATH.
  run_expecting_success(
      "mkdir lib && cp \"$(ldd \"$(command -v nefsim)\" | awk '/libnefsim/ {print $3}')\" lib");
  // By default, AddressSanitizer requires its runtime to be the first library loaded.
  const std::string preload = "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 "
                              "LD_PRELOAD=$(echo $PWD/lib/*) ";
  for (const char* variables :
       {"OMPI_COMM_WORLD_SIZE=2", "PMI_SIZE=2", "SLURM_STEP_NUM_TASKS=2 PMIX_RANK=0"}) {
    EXPECT_THAT(run_expecting_rejection(preload + variables + " nefsim sweep clock.yaml"),
                reports_error(ErrorCode::unsupported, "2 ranks", "no MPI support"));
  }
  EXPECT_FALSE(std::filesystem::exists(get_path("clock-sweep")));
  run_expecting_success(preload + "OMPI_COMM_WORLD_SIZE=1 nefsim sweep clock.yaml");
}

TEST_F(SweepWithoutMpiTest, SlurmTaskCountAloneRunsOneProcess) {
  const CommandResult result = run("SLURM_STEP_NUM_TASKS=4 SLURM_NTASKS=4 SLURM_PROCID=0 "
                                   "LD_DEBUG=files nefsim sweep clock.yaml --seeds 3");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, StartsWith("Ran 3 of 3 runs"));
  EXPECT_THAT(result.err, Not(HasSubstr("nefsim_mpi")));
}

class MpiSweepTest : public SweepTest {
protected:
  void SetUp() override {
#ifndef NEFSIM_HAS_MPI
    GTEST_SKIP() << "built without MPI";
#endif
  }

  /// Restricts MPI to the loopback interface.
  const std::string mpirun =
      "timeout 120 mpirun --allow-run-as-root --oversubscribe --mca plm isolated --mca pml ob1 "
      "--mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo ";
};

TEST_F(MpiSweepTest, ResultsMatchSingleProcess) {
  const std::string sweep =
      "nefsim sweep noisy.yaml --set n=10,-1,200 --set tau=0.01,0.1 --seeds 5 ";
  EXPECT_EQ(run(sweep + "--out serial --report serial/page.html").status, 2);
  const CommandResult result =
      run(mpirun + "-n 3 " + sweep + "--threads 2 --out parallel --report parallel/page.html");
  EXPECT_EQ(result.status, 2) << result.err;
  EXPECT_THAT(result.out, AllOf(StartsWith("Ran 30 of 30 runs"), HasSubstr("on 3 ranks")));
  EXPECT_EQ(count_lines(result.out), 2);
  run_expecting_success("diff -r serial parallel && rm parallel/runs/00002[789].*");

  EXPECT_THAT(run(mpirun + "-n 4 " + sweep + "--out parallel").out, StartsWith("Ran 3 of 30 runs"));
  run_expecting_success("diff -r serial parallel");
}

TEST_F(MpiSweepTest, SchedulesRunsDynamicallyOnConcurrentRanks) {
  // The first two runs occupy two ranks indefinitely, so the third rank must execute the others.
  run_expecting_success(mpirun +
                        "-n 3 nefsim sweep long_run.yaml --set step=1e-11,2e-11,0.5,0.25,0.125 "
                        "--threads 1 --out s & trap 'kill $!; wait' EXIT\n" +
                        make_wait_for_file_script("s/runs/000004.json"));
  EXPECT_EQ(run_expecting_success("cd s/runs && echo *.json"),
            "000002.json 000003.json 000004.json\n");
}

TEST_F(MpiSweepTest, ReportsErrorOnce) {
  EXPECT_EQ(run(mpirun + "-n 3 nefsim sweep clock.yaml --set gian=1,2 2>&1 | grep -c gian").out,
            "1\n");
}

TEST_F(MpiSweepTest, RequiresSharedOutputDirectory) {
  const std::string rank_arguments = " -n 1 nefsim sweep clock.yaml --seeds 4 --out ";
  EXPECT_THAT(
      run_and_get_stderr(mpirun + rank_arguments + "first :" + rank_arguments + "second", 1),
      HasSubstr("rank 1: cannot find 'second/sweep.json'"));
  EXPECT_EQ(run_expecting_success("ls first/runs"), "");
}

} // namespace
} // namespace nef::test
