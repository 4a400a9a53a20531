/* Calls heat2d.cnc from C:
     cncc build --shared heat2d.cnc -o libheat2d.so
     cc main.c -IPREFIX/include -L. -lheat2d -Wl,-rpath,. */
#include <cnc/library.h>
#include <stdio.h>

CNC_DECLARE_GRAPH(heat2d);

enum { N = 100 };

int main(void) {
  static double initial[N][N], result[N][N];
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) initial[i][j] = i;
  }

  const int64_t shape[] = {N, N};
  const struct cnc_array input = {.name = "initial", .type = "f8", .data = initial, .axes = 2, .shape = shape};
  struct cnc_array output = {.name = "result", .type = "f8", .data = result, .axes = 2, .shape = shape};
  const char* arguments[] = {"T=2", "--threads=2"};
  const struct cnc_call call = {.version = CNC_ABI_VERSION,
                                .argument_count = 2,
                                .arguments = arguments,
                                .input_count = 1,
                                .inputs = &input,
                                .output_count = 1,
                                .outputs = &output};
  const char* text = NULL;
  if (heat2d_run(&call, &text) != CNC_SUCCESS) {
    fprintf(stderr, "heat2d: %s\n", text);
    return 1;
  }
  printf("row 10 starts with %.2f and %.2f\n", result[10][0], result[10][1]);
  return 0;
}
