// One worker with one slot. A job of ten tasks arrives, then a job of two, which overtakes it.
//   cc worker.c $(pkg-config --cflags --libs hsmrpl)

#include <hsmrpl.h>
#include <stdio.h>
#include <stdlib.h>

static void check(hsmrpl_status status) {
  if (status != HSMRPL_OK) {
    fprintf(stderr, "hsmrpl: %s\n", hsmrpl_status_message(status));
    exit(EXIT_FAILURE);
  }
}

static const hsmrpl_resources ONE_SLOT = {{1}};

static void submit(hsmrpl_kernel *kernel, uint32_t tasks) {
  hsmrpl_job_config job_config = {.struct_size = sizeof job_config, .tag = tasks};
  hsmrpl_request_config request_config = {.struct_size = sizeof request_config, .size = ONE_SLOT};
  hsmrpl_job job;
  hsmrpl_request request;
  check(hsmrpl_root_queue(kernel, &job_config.queue));
  check(hsmrpl_on_job_added(kernel, &job_config, 0, &job));
  check(hsmrpl_add_request(kernel, job, &request_config, &request));
  check(hsmrpl_set_total(kernel, request, tasks, 0, 0));
}

int main(void) {
  hsmrpl_limits limits = {.struct_size = sizeof limits,
                          .nodes = 1,
                          .places = 1,
                          .queues = 1,
                          .jobs = 2,
                          .requests = 2,
                          .tasks = 1};
  size_t bytes;
  check(hsmrpl_memory_size(&limits, &bytes));
  void *memory = malloc(bytes);
  hsmrpl_kernel *kernel;
  check(hsmrpl_init(memory, bytes, &limits, &kernel));

  hsmrpl_node_config node_config = {.struct_size = sizeof node_config, .capacity = ONE_SLOT};
  hsmrpl_node node;
  check(hsmrpl_add_node(kernel, &node_config, &node));
  submit(kernel, 10);
  submit(kernel, 2);

  for (hsmrpl_time now = 0;; now += 1000) {
    hsmrpl_decision decision = {.struct_size = sizeof decision};
    check(hsmrpl_on_heartbeat(kernel, node, &ONE_SLOT, now));
    check(hsmrpl_select_task(kernel, &decision));
    if (decision.kind != HSMRPL_DECISION_GRANT)
      break;
    printf("%u s: a task of the job of %u\n", (unsigned)(now / 1000), (unsigned)decision.job_tag);
    check(hsmrpl_on_task_ended(kernel, decision.task, HSMRPL_OUTCOME_FINISHED, now + 1000));
  }
  free(memory);
  return 0;
}
