/* Times the C API. commands.h describes the output. */
#include <string.h>

#include "commands.h"
#include "support.h"

static const char usage[] = "usage:\n"
                            "  time_api operations [PRECISIONS [PART_OF_A_NAME]]\n"
                            "  time_api transfers cuda|opencl|host\n"
                            "  time_api sparse_solve cuda|opencl|host SIDE [qr]";

int main(int argc, char **argv) {
    setlinebuf(stdout);
    const char *command = argc > 1 ? argv[1] : "";
    bool with_qr = argc == 5 && strcmp(argv[4], "qr") == 0;
    if (strcmp(command, "operations") == 0 && argc <= 4)
        time_operations(argc > 2 ? argv[2] : "sdcz", argc > 3 ? argv[3] : "");
    else if (strcmp(command, "transfers") == 0 && argc == 3)
        time_transfers(argv[2]);
    else if (strcmp(command, "sparse_solve") == 0 && (argc == 4 || with_qr))
        time_sparse_solve(argv[2], atoi(argv[3]), with_qr);
    else
        fail("%s", usage);
    return anything_failed() ? EXIT_FAILURE : EXIT_SUCCESS;
}
