// The planner through C. It prints a digest of each search, which is the same on every platform.

#include "harness.h"

enum { TASKS = 60, NODES = 7 };

static hsmrpl_planner *planner;
static uint32_t assignment[TASKS];

static hsmrpl_plan best_plan(void) {
  SIZED(hsmrpl_plan, plan);
  OK(hsmrpl_planner_get_plan(planner, assignment, TASKS, &plan));
  return plan;
}

static void a_small_problem_is_solved_and_outlives_bad_calls(void) {
  const uint32_t times[] = {10, 30, 10, 12, 10, HSMRPL_BARRED}, busy_until[] = {0, 5};
  SIZED(hsmrpl_plan_settings, settings);
  uint32_t finished;
  CHECK(best_plan().tasks == 0);
  OK(hsmrpl_planner_start(planner, 3, 2, times, busy_until, &settings));
  OK(hsmrpl_planner_step(planner, 1000000, &finished));

  hsmrpl_plan plan = best_plan();
  REFUSED(HSMRPL_ERROR_NO_NODE_FOR_TASK,
          hsmrpl_planner_start(planner, 6, 1, times, NULL, &settings));
  REFUSED(HSMRPL_ERROR_OUT_OF_RANGE,
          hsmrpl_planner_start(planner, TASKS + 1, 1, times, NULL, &settings));
  REFUSED(HSMRPL_ERROR_NULL, hsmrpl_planner_start(planner, 3, 2, NULL, NULL, &settings));
  REFUSED(HSMRPL_ERROR_BLOCK_TOO_SMALL, hsmrpl_planner_get_plan(planner, assignment, 2, &plan));
  REFUSED(HSMRPL_ERROR_NOT_INITIALISED, hsmrpl_audit((hsmrpl_kernel *)planner));
  settings.algorithm = 99;
  REFUSED(HSMRPL_ERROR_OUT_OF_RANGE, hsmrpl_planner_start(planner, 3, 2, times, NULL, &settings));

  plan = best_plan();
  CHECK(finished && plan.tasks == 3 && plan.makespan == 20 && plan.lower_bound == 20);
  CHECK(assignment[0] == 0 && assignment[1] == 1 && assignment[2] == 0);
}

static uint64_t search(uint32_t algorithm) {
  uint32_t times[TASKS * NODES], noise = 1, finished, digest = 0;
  for (unsigned cell = 0; cell < TASKS * NODES; cell++) {
    noise = noise * 1664525 + 1013904223;
    times[cell] = 1 + (noise >> 16);
  }
  hsmrpl_plan_settings settings = {
      .struct_size = sizeof settings, .algorithm = algorithm, .seed = 7};
  OK(hsmrpl_planner_start(planner, TASKS, NODES, times, NULL, &settings));
  OK(hsmrpl_planner_step(planner, 2000000, &finished));
  CHECK(finished == (algorithm == HSMRPL_ALGORITHM_MIN_MIN));

  hsmrpl_plan plan = best_plan();
  uint64_t loads[NODES] = {0}, makespan = 0;
  for (unsigned task = 0; task < TASKS; task++) {
    uint32_t node = assignment[task];
    CHECK(node < NODES);
    loads[node] += times[task * NODES + node];
    makespan = loads[node] > makespan ? loads[node] : makespan;
    digest = digest * 31 + node;
  }
  CHECK(plan.makespan == makespan && plan.lower_bound <= makespan);
  printf("%lu over %lu by plan %lx\n", (unsigned long)makespan, (unsigned long)plan.lower_bound,
         (unsigned long)digest);
  return makespan;
}

int main(void) {
  planner = start_planner(TASKS, NODES, 50);
  a_small_problem_is_solved_and_outlives_bad_calls();
  uint64_t best = search(HSMRPL_ALGORITHM_SWARM);
  CHECK(best < search(HSMRPL_ALGORITHM_MIN_MIN));
  CHECK(best < search(HSMRPL_ALGORITHM_AFSA));
  CHECK(best < search(HSMRPL_ALGORITHM_IAFSA));
  release_block();
  return 0;
}
