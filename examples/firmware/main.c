// An event-driven scheduler with no heap and no heartbeats: a node is offered when something has
// happened, or when the kernel asked for it. The hardware is simulated, and the log is printed.

#include <hsmrpl.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 4, SLOTS = 2, JOBS = 5, RACK = 100, RUNNING = NODES * SLOTS };

static uint64_t
    memory[HSMRPL_MEMORY_SIZE(NODES, NODES + 1, 1, JOBS, JOBS, 2 * JOBS, RUNNING, 0, 0, 0, 0) /
               sizeof(uint64_t) +
           1];
static hsmrpl_kernel *kernel;

// Each job's data is on one node, its home.
static const struct {
  unsigned arrival_ms, tasks, task_ms, home;
} jobs[JOBS] = {
    {0, 24, 1500, 0}, {700, 3, 400, 1}, {2500, 9, 2200, 3}, {2600, 1, 900, 3}, {6000, 6, 300, 2}};

static struct {
  hsmrpl_node handle;
  hsmrpl_time offer_at;
  // A slot is free while its task is zero.
  struct {
    hsmrpl_task task;
    hsmrpl_time end;
  } slots[SLOTS];
} nodes[NODES];

// The board's millisecond tick, which here wraps four seconds after reset.
static uint32_t tick = UINT32_MAX - 4000;

// Widens the tick to the kernel's 64 bits. It must be called at least once per wrap.
static hsmrpl_time clock_ms(void) {
  static uint32_t last = UINT32_MAX - 4000;
  static hsmrpl_time since_reset;
  since_reset += (uint32_t)(tick - last);
  last = tick;
  return since_reset;
}

static void check(hsmrpl_status status) {
  if (status != HSMRPL_OK) {
    puts(hsmrpl_status_message(status));
    exit(EXIT_FAILURE);
  }
}

static void start(void) {
  hsmrpl_limits limits = {.struct_size = sizeof limits,
                          .nodes = NODES,
                          .places = NODES + 1,
                          .queues = 1,
                          .jobs = JOBS,
                          .requests = JOBS,
                          .counts = 2 * JOBS,
                          .tasks = RUNNING};
  check(hsmrpl_init(memory, sizeof memory, &limits, &kernel));
  for (unsigned node = 0; node < NODES; node++) {
    hsmrpl_node_config config = {sizeof config, 1, node, RACK, {{SLOTS}}};
    check(hsmrpl_add_node(kernel, &config, &nodes[node].handle));
    printf("0 node %u %u %u\n", node, (unsigned)RACK, (unsigned)SLOTS);
  }
}

static void submit(unsigned number, hsmrpl_time now) {
  hsmrpl_job_config config = {.struct_size = sizeof config, .submitted = now, .tag = number};
  hsmrpl_request_config one_slot = {.struct_size = sizeof one_slot, .size = {{1}}};
  unsigned tasks = jobs[number].tasks, home = jobs[number].home;
  hsmrpl_job job;
  hsmrpl_request request;
  check(hsmrpl_root_queue(kernel, &config.queue));
  check(hsmrpl_on_job_added(kernel, &config, now, &job));
  check(hsmrpl_add_request(kernel, job, &one_slot, &request));
  check(hsmrpl_set_count(kernel, request, home, tasks, 0));
  check(hsmrpl_set_count(kernel, request, RACK, tasks, 0));
  check(hsmrpl_set_total(kernel, request, tasks, 0, now));
  printf("%lu job %u %u %u %u\n", (unsigned long)now, number, tasks, home, (unsigned)RACK);
  for (unsigned node = 0; node < NODES; node++)
    nodes[node].offer_at = now;
}

static void finish(unsigned node, unsigned slot, hsmrpl_time now) {
  check(hsmrpl_on_task_ended(kernel, nodes[node].slots[slot].task, HSMRPL_OUTCOME_FINISHED, now));
  printf("%lu end %u %u\n", (unsigned long)now, node, slot);
  nodes[node].slots[slot].task = 0;
  nodes[node].offer_at = now;
}

static void offer(unsigned node, hsmrpl_time now) {
  hsmrpl_resources available = {{0}};
  for (unsigned slot = 0; slot < SLOTS; slot++)
    available.amount[0] += nodes[node].slots[slot].task == 0;
  check(hsmrpl_on_heartbeat(kernel, nodes[node].handle, &available, now));
  printf("%lu offer %u\n", (unsigned long)now, node);

  hsmrpl_decision decision = {.struct_size = sizeof decision};
  for (unsigned slot = 0;; slot++) {
    check(hsmrpl_select_task(kernel, &decision));
    if (decision.kind != HSMRPL_DECISION_GRANT)
      break;
    while (nodes[node].slots[slot].task != 0)
      slot++;
    nodes[node].slots[slot].task = decision.task;
    nodes[node].slots[slot].end = now + jobs[decision.job_tag].task_ms;
    printf("%lu grant %u %u %u %s\n", (unsigned long)now, node, slot, (unsigned)decision.job_tag,
           decision.locality == HSMRPL_LOCALITY_NODE ? "local" : "remote");
  }
  nodes[node].offer_at = decision.retry_at;
}

static hsmrpl_time earlier(hsmrpl_time one, hsmrpl_time other) { return one < other ? one : other; }

// Handles all that is due, and returns the time of the next event.
static hsmrpl_time handle_events(hsmrpl_time now) {
  static unsigned next_job;
  while (next_job < JOBS && jobs[next_job].arrival_ms <= now)
    submit(next_job++, now);
  hsmrpl_time wake = next_job < JOBS ? jobs[next_job].arrival_ms : HSMRPL_NEVER;
  for (unsigned node = 0; node < NODES; node++) {
    for (unsigned slot = 0; slot < SLOTS; slot++)
      if (nodes[node].slots[slot].task != 0 && nodes[node].slots[slot].end <= now)
        finish(node, slot, now);
    if (nodes[node].offer_at <= now)
      offer(node, now);
    wake = earlier(wake, nodes[node].offer_at);
    for (unsigned slot = 0; slot < SLOTS; slot++)
      if (nodes[node].slots[slot].task != 0)
        wake = earlier(wake, nodes[node].slots[slot].end);
  }
  return wake;
}

int main(void) {
  start();
  for (hsmrpl_time wake; (wake = handle_events(clock_ms())) != HSMRPL_NEVER;)
    tick += (uint32_t)(wake - clock_ms()); // A real board would sleep until then.
  return 0;
}
