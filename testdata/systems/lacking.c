// lacking PARTS COMMAND... runs a command as a Linux without those parts would. Spaces separate them.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// A call fails with the error when its argument, masked, has the value.
static const struct refusal {
    const char *part;
    unsigned call, argument, mask, value, error;
} refusals[] = {
    {"landlock", SYS_landlock_create_ruleset, 0, 0, 0, ENOSYS},
    {"errata", SYS_landlock_create_ruleset, 2, ~0u, 2, EINVAL}, // Landlock's list of its fixed bugs
    {"seccomp", SYS_seccomp, 0, 0, 0, ENOSYS},
    {"spec-allow", SYS_seccomp, 1, SECCOMP_FILTER_FLAG_SPEC_ALLOW, SECCOMP_FILTER_FLAG_SPEC_ALLOW, EINVAL},
    {"subreaper", SYS_prctl, 0, ~0u, PR_SET_CHILD_SUBREAPER, EINVAL},
    {"subreaper", SYS_prctl, 0, ~0u, PR_GET_CHILD_SUBREAPER, EINVAL},
    {"capset", SYS_capset, 0, 0, 0, EPERM},
    {"reservations", SYS_mmap, 3, MAP_NORESERVE, MAP_NORESERVE, ENOMEM},
};

static int refuse(const struct refusal *r) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, r->call, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * r->argument),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, r->mask),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, r->value, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | r->error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof rules / sizeof *rules, rules});
}

int main(int argc, char **argv) {
    if (argc < 3 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) return 125;
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        if (strstr(argv[1], refusals[i].part) && refuse(&refusals[i])) return 125;
    }
    execvp(argv[2], argv + 2);
    return 127;
}
