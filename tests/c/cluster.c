// Schedules a small cluster to completion, in a kernel that starts too small and has to grow.

#include "harness.h"

enum { NODES = 4, SLOTS = 2, LARGE_JOB = 40, SMALL_JOB = 4, TASKS = LARGE_JOB + SMALL_JOB };
enum { TASK_MS = 3000, HEARTBEAT_MS = 1000, RACKS = 100 };

static hsmrpl_node nodes[NODES];
static struct {
  hsmrpl_task handle;
  unsigned node, starts;
  hsmrpl_time end;
  int is_running;
} tasks[TASKS];

static void grow(void) {
  SIZED(hsmrpl_limits, limits);
  size_t bytes;
  OK(hsmrpl_get_limits(kernel, &limits));
  limits = limits_of(2 * limits.tasks);
  OK(hsmrpl_memory_size(&limits, &bytes));
  void *memory = malloc(bytes);
  OK(hsmrpl_copy(kernel, memory, bytes, &limits, &kernel));
  use_block(memory, bytes);
}

static int holds_data(unsigned node, unsigned task) {
  return node == task % NODES || node == (task + 1) % NODES;
}

static hsmrpl_job submit(unsigned first, unsigned count) {
  hsmrpl_job job = add_job(root(), count);
  hsmrpl_request request = add_request(job, 1);
  for (unsigned task = first; task < first + count; task++) {
    hsmrpl_node data[] = {nodes[task % NODES], nodes[(task + 1) % NODES]};
    hsmrpl_status status;
    while ((status = hsmrpl_add_task(kernel, request, task, data, 2, 0, &tasks[task].handle)) >=
           HSMRPL_ERROR_FULL_NODES)
      grow();
    OK(status);
  }
  return job;
}

// Ends the node's tasks that are due, and returns its free slots.
static unsigned reap(unsigned node, hsmrpl_time now) {
  unsigned free_slots = SLOTS;
  for (unsigned task = 0; task < TASKS; task++) {
    if (!tasks[task].is_running || tasks[task].node != node)
      continue;
    tasks[task].is_running = tasks[task].end > now;
    if (tasks[task].is_running)
      free_slots--;
    else
      OK(hsmrpl_on_task_ended(kernel, tasks[task].handle, HSMRPL_OUTCOME_FINISHED, now));
  }
  return free_slots;
}

static void heartbeat(unsigned node, hsmrpl_time now) {
  unsigned free_slots = reap(node, now);
  hsmrpl_decision grant = offer(nodes[node], free_slots, now);
  for (; grant.kind == HSMRPL_DECISION_GRANT; grant = next_decision()) {
    CHECK(free_slots-- > 0 && grant.task_tag < TASKS);
    unsigned task = (unsigned)grant.task_tag;
    CHECK(grant.task == tasks[task].handle);
    CHECK(grant.job_tag == (task < LARGE_JOB ? LARGE_JOB : SMALL_JOB));
    CHECK((grant.locality == HSMRPL_LOCALITY_NODE) == holds_data(node, task));
    tasks[task].node = node;
    tasks[task].starts++;
    tasks[task].end = now + TASK_MS;
    tasks[task].is_running = 1;
  }
}

int main(void) {
  start_kernel(limits_of(8));
  for (unsigned node = 0; node < NODES; node++)
    nodes[node] = add_node(node, RACKS + node / 2, SLOTS);
  hsmrpl_job large = submit(0, LARGE_JOB), small = submit(LARGE_JOB, SMALL_JOB);

  // Six waves would do, so this leaves time to spare.
  for (hsmrpl_time now = 0; now < 10 * TASK_MS; now += HEARTBEAT_MS) {
    for (unsigned node = 0; node < NODES; node++)
      heartbeat(node, now);
    OK(hsmrpl_audit(kernel));
  }

  for (unsigned task = 0; task < TASKS; task++) {
    CHECK(tasks[task].starts == 1 && !tasks[task].is_running);
    CHECK(task < LARGE_JOB || tasks[task].end == TASK_MS);
  }
  SIZED(hsmrpl_counters, counters);
  OK(hsmrpl_get_counters(kernel, &counters));
  CHECK(counters.heartbeats == 30 * NODES && counters.node_local >= TASKS * 9 / 10);
  CHECK(counters.node_local + counters.rack_local + counters.remote == TASKS);

  SIZED(hsmrpl_limits, in_use);
  OK(hsmrpl_remove_job(kernel, large));
  OK(hsmrpl_remove_job(kernel, small));
  OK(hsmrpl_in_use(kernel, &in_use));
  CHECK(in_use.nodes == NODES && in_use.jobs + in_use.tasks + in_use.replicas == 0);
  release_block();
  return 0;
}
