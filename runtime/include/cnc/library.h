/* The C interface of a library from `cncc build --shared`. It needs nothing else of cncc, and is valid C99 and C++. */
#ifndef CNC_LIBRARY_H
#define CNC_LIBRARY_H

#include <stdint.h>

/* A later version may add fields to the end of cnc_call, and goes on serving the earlier versions. */
#define CNC_ABI_VERSION 1

/* What a call returns. These are the exit statuses of a built program. */
enum { CNC_SUCCESS = 0, CNC_RUN_ERROR = 1, CNC_USAGE_ERROR = 2 };

/* Deals the blocks of an array in turn to a grid of ranks, which are numbered with the last axis fastest. Each list
   has one number for each axis. */
struct cnc_layout {
  const int64_t* shape; /* Of the whole array. */
  const int64_t* blocks;
  const int64_t* grid;
};

/* An output with no type and no data is made by the run, which suits one whose shape a `stop` decides. After a success
   its `data` is dense and row-major, and is the caller's to free(). */
struct cnc_array {
  const char* name;
  const char* type; /* As NumPy writes it: "f8", "i4", "c16", "b1", or "[('x', 'f8'), ('n', 'i4')]" for a struct. */
  void* data;       /* The element whose indices are all 0. An input is only read. */
  int64_t axes;
  const int64_t* shape;
  const int64_t* strides;          /* In bytes, and of any sign. Null for a dense row-major array. */
  const struct cnc_layout* layout; /* Null for a whole array. Otherwise the fields above are of this rank's cells. */
  int64_t* filled; /* Unless it is null, an output's gets the shape of the corner that the run filled. */
};

/* Every field but the version may be left zero. */
struct cnc_call {
  int64_t version; /* CNC_ABI_VERSION */

  /* Parameters and run options, as on a command line: "T=100", "--threads=2". */
  int64_t argument_count;
  const char* const* arguments;

  int64_t input_count;
  const struct cnc_array* inputs;
  int64_t output_count;
  struct cnc_array* outputs;

  /* Points to the result of MPI_Comm_c2f, to run on those ranks together. Only rank 0 gives whole arrays. */
  const int32_t* communicator;

  /* If not 0, SIGINT makes the run fail, and then goes to the process's own handler. For one thread at a time. */
  int64_t stops_on_sigint;
};

#ifdef __cplusplus
#define CNC_C_LINKAGE extern "C"
#else
#define CNC_C_LINKAGE extern
#endif

/* Declares the functions of the library that was built with this name.

   NAME_describe  returns JSON with the graph's parameters and arrays.
   NAME_shapes    gives JSON with the sizes and the outputs' shapes that the arguments and the inputs' shapes imply.
   NAME_explain   gives the text of `cncc explain`. It also takes --json, --dot and --ranks.
   NAME_run       runs the graph, and gives the JSON of --stats. Only this one is collective, and reads `data`.

   The last three set `*text` to their result, or to the message of a failure, unless `text` is null. It lasts until
   the same thread next calls the same library. Any number of threads may call at once. */
#define CNC_DECLARE_GRAPH(name)                                                     \
  CNC_C_LINKAGE const char* name##_describe(void);                                  \
  CNC_C_LINKAGE int name##_shapes(const struct cnc_call* call, const char** text);  \
  CNC_C_LINKAGE int name##_explain(const struct cnc_call* call, const char** text); \
  CNC_C_LINKAGE int name##_run(const struct cnc_call* call, const char** text)

#endif
