#include "cli/program.h"

#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/nearest.h"
#include "base/text.h"

static const char *search_path(void) {
    const char *path = getenv("PATH");
    return path ? path : "/bin:/usr/bin";
}

/* Copies the first folder of a search path, and returns the rest of it or null. */
static const char *next_folder(const char *list, char folder[PATH_MAX]) {
    int length = (int)strcspn(list, ":");
    snprintf(folder, PATH_MAX, "%.*s", length ? length : 1, length ? list : ".");
    return list[length] ? list + length + 1 : NULL;
}

static bool is_executable(const char *folder, const char *name, char path[PATH_MAX]) {
    struct stat status;
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX && stat(path, &status) == 0 &&
           S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool program_find(const char *name, char path[PATH_MAX]) {
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && access(path, F_OK) == 0;
    for (const char *rest = search_path(); rest;) {
        char folder[PATH_MAX];
        rest = next_folder(rest, folder);
        if (is_executable(folder, name, path))
            return true;
    }
    return false;
}

static void offer_programs_in(const char *folder, struct nearest *nearest) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_MAX];
        struct nearest with_entry = *nearest;
        nearest_offer(&with_entry, entry->d_name);
        if (with_entry.distance < nearest->distance && is_executable(folder, entry->d_name, path))
            *nearest = with_entry;
    }
    closedir(listing);
}

void program_report_missing(const char *name) {
    char folder[PATH_MAX];
    const char *slash = strrchr(name, '/');
    int folder_length = slash ? (int)(slash + 1 - name) : 0;
    struct nearest nearest = nearest_to(name + folder_length);
    if (slash) {
        snprintf(folder, sizeof folder, "%.*s", folder_length, name);
        offer_programs_in(folder, &nearest);
    } else if (is_executable(".", name, folder)) {
        say("program '%s' not found: did you mean './%s'?", name, name);
        return;
    }
    for (const char *rest = slash ? NULL : search_path(); rest;) {
        rest = next_folder(rest, folder);
        offer_programs_in(folder, &nearest);
    }
    if (*name && nearest.distance <= 2)
        say("program '%s' not found: did you mean '%.*s%s'?", name, folder_length, name,
            nearest.best);
    else
        say("program '%s' not found", name);
}

static const char *elf_obstacle(int file) {
    Elf64_Ehdr header;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return "is a 32-bit program";
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        off_t offset = (off_t)(header.e_phoff + i * header.e_phentsize);
        if (pread(file, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return NULL;
    }
    return "is statically linked";
}

const char *program_obstacle(const char *path) {
    struct stat status;
    bool is_the_loader = strncmp(basename(path), "ld-linux", strlen("ld-linux")) == 0;
    if (is_the_loader || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    if (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
        ((status.st_mode & S_ISGID) && status.st_gid != getgid()))
        return "is set-user-ID or set-group-ID";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    const char *obstacle = elf_obstacle(file);
    close(file);
    return obstacle;
}
