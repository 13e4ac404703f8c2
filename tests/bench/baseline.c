/* The benchmark's yardstick: prints the CPU microseconds that json_loadb alone spends on each line
 * of the files. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CHUNK = 4 * 1024 * 1024 };

static double cpu_micros(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Returns how many bytes the whole lines took. */
static size_t parse_lines(const char *bytes, size_t length, double *micros, long *frames)
{
    const char *line = bytes;
    double started = cpu_micros();
    for (const char *end; (end = memchr(line, '\n', length - (size_t)(line - bytes)));
         line = end + 1) {
        json_t *frame = json_loadb(line, (size_t)(end - line), 0, NULL);
        if (!frame)
            exit(EXIT_FAILURE);
        json_decref(frame);
        ++*frames;
    }
    *micros += cpu_micros() - started;
    return (size_t)(line - bytes);
}

int main(int argc, char **argv)
{
    static char bytes[CHUNK];
    double micros = 0;
    long frames = 0;
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file) {
            perror(argv[i]);
            return EXIT_FAILURE;
        }
        for (size_t held = 0, got; (got = fread(bytes + held, 1, CHUNK - held, file)) > 0;) {
            size_t used = parse_lines(bytes, held + got, &micros, &frames);
            held = held + got - used;
            memmove(bytes, bytes + used, held);
        }
        fclose(file);
    }
    printf("%.3f\n", micros / (double)frames);
    return 0;
}
