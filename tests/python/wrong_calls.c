/* Prints two libraries' descriptions, and their answers to a call whose faults are mended one at a time. */
#include <cnc/library.h>
#include <stdio.h>

CNC_DECLARE_GRAPH(heat2d);
CNC_DECLARE_GRAPH(graph);

static void show(int (*function)(const struct cnc_call*, const char**), const struct cnc_call* call) {
  const char* text = NULL;
  const int status = function(call, &text);
  printf("%d %s\f", status, text);
}

int main(void) {
  double cells[4] = {0};
  const int64_t shape[] = {2, 2};
  const int32_t communicator = 0;
  struct cnc_array input = {.name = "intial", .type = "double", .axes = 2, .shape = shape};
  struct cnc_call call = {.version = 99};

  printf("%s\f%s\f", heat2d_describe(), graph_describe());
  show(heat2d_run, &call);
  call.version = CNC_ABI_VERSION;
  show(heat2d_run, &call);
  call.input_count = 1;
  show(heat2d_run, &call);
  call.inputs = &input;
  show(heat2d_run, &call);
  input.name = "initial";
  show(heat2d_run, &call);
  input.type = "f8";
  show(heat2d_shapes, &call);
  show(heat2d_run, &call);
  input.data = cells;
  show(heat2d_run, &call);
  call.communicator = &communicator;
  show(heat2d_run, &call);
  return heat2d_run(NULL, NULL) == CNC_USAGE_ERROR ? 0 : 1;
}
