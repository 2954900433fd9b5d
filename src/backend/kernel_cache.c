/* A file is named after its key, and holds the binary and then a hash of both. */
#include "backend/kernel_cache.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* FNV-1a. */
static uint64_t hashed(uint64_t hash, const char *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ (unsigned char)data[i]) * 0x100000001b3;
    return hash;
}

uint64_t kernel_cache_key(const char *source, const char *compiler) {
    return hashed(hashed(0xcbf29ce484222325, source, strlen(source) + 1), compiler,
                  strlen(compiler));
}

/* The XDG specification says to ignore a relative path. */
static bool find_path(uint64_t key, char path[PATH_MAX]) {
    const char *caches = secure_getenv("XDG_CACHE_HOME");
    bool is_given = caches && *caches == '/';
    const char *root = is_given ? caches : secure_getenv("HOME");
    return root && *root == '/' &&
           snprintf(path, PATH_MAX, "%s%s/hoist/%016lx", root, is_given ? "" : "/.cache", key) <
               PATH_MAX;
}

static struct binary read_checked(uint64_t key, FILE *file) {
    struct stat about;
    uint64_t hash = 0;
    /* Code that another user has put there is not run. */
    if (fstat(fileno(file), &about) != 0 || about.st_uid != geteuid() ||
        about.st_size <= (off_t)sizeof hash)
        return (struct binary){0};
    size_t bytes = (size_t)about.st_size - sizeof hash;
    char *data = malloc(bytes);
    if (data && fread(data, bytes, 1, file) == 1 && fread(&hash, sizeof hash, 1, file) == 1 &&
        hash == hashed(key, data, bytes))
        return (struct binary){data, bytes};
    free(data);
    return (struct binary){0};
}

struct binary kernel_cache_load(uint64_t key) {
    char path[PATH_MAX];
    FILE *file = find_path(key, path) ? fopen(path, "re") : NULL;
    if (!file)
        return (struct binary){0};
    struct binary binary = read_checked(key, file);
    fclose(file);
    return binary;
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
}

/* Under another name first, since other processes may be reading. */
void kernel_cache_store(uint64_t key, struct binary binary) {
    char path[PATH_MAX];
    char draft[PATH_MAX + 8];
    if (!find_path(key, path))
        return;
    make_folders(path);
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return;
    uint64_t hash = hashed(key, binary.data, binary.bytes);
    bool is_whole = text_write(&(struct text){binary.data, .length = binary.bytes}, descriptor) &&
                    text_write(&(struct text){(char *)&hash, .length = sizeof hash}, descriptor);
    if (close(descriptor) != 0 || !is_whole || rename(draft, path) != 0)
        unlink(draft);
}
