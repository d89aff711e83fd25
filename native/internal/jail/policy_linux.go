//go:build !portable

package jail

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// FilterCommand confines a program that may start others and use the files that Landlock leaves it. It closes the
// ways round Landlock: sockets, other processes, objects that outlive a process, and the modes of other people's files.
func FilterCommand() error { return commandPolicy(LandlockVersion(), HasSubreaper()).install() }

func commandPolicy(landlockVersion int, hasSubreaper bool) policy {
	// Landlock does not govern chmod, and builds need it. So a mode is set only if it leaves the owner every right
	// and gives nobody else a dangerous one.
	const modeMask, harmless = 0o7722, 0o700
	const socketTypeMask = 0xf
	rules := []rule{
		{calls: "socketpair", when: condition{1, socketTypeMask, unix.SOCK_STREAM}, answer: allow},
		{calls: "socketpair", when: condition{1, socketTypeMask, unix.SOCK_SEQPACKET}, answer: allow},
		{calls: "socket socketpair", answer: refuse},
		{calls: "chmod fchmod", when: condition{1, modeMask, harmless}, answer: allow},
		{calls: "fchmodat fchmodat2", when: condition{2, modeMask, harmless}, answer: allow},
		{calls: "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat", answer: pretend},
		{calls: "setxattr lsetxattr fsetxattr setxattrat removexattr lremovexattr fremovexattr removexattrat",
			answer: pretend | action(unix.EOPNOTSUPP)},
		{calls: "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr", when: equals(0, 0), answer: allow},
		{calls: `prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr
			ptrace process_vm_readv process_vm_writev process_madvise pidfd_getfd
			unshare setns mount open_by_handle_at bpf perf_event_open userfaultfd syslog
			keyctl add_key request_key shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl
			mq_open mq_unlink`, answer: refuse},
		{calls: "setpriority ioprio_set", answer: pretend},
		{calls: "io_uring_setup", answer: absent},
	}
	if landlockVersion < 3 { // the first to govern truncation
		rules = append(rules, rule{calls: "truncate", answer: refuse})
	}
	if !hasSubreaper { // an orphan is then known only by its session
		rules = append(rules, rule{calls: "setsid", answer: pretend})
	}
	return policy{rules, allow}
}

// ConfineWorker confines this process, from its main thread, to computing on what it already has. load, if not nil,
// runs at the last moment at which shared objects can be opened, and then only those in memory files.
//
// Landlock binds the calling thread and those that it starts; the filters, which end by forbidding every open, bind
// the Go runtime's other threads too.
func ConfineWorker(limits Resources, load func()) error {
	if err := errors.Join(limits.Apply(), RestrictThread(nil, nil), loadingPolicy(uint32(os.Getpid())).install()); err != nil {
		return err
	}
	if load != nil {
		load()
	}
	return loadedPolicy().install()
}

// loadedPolicy takes away what only the dynamic loader needed.
func loadedPolicy() policy {
	return policy{[]rule{{calls: "openat", answer: trap}, {calls: "newfstatat seccomp", answer: absent}}, allow}
}

// loadingPolicy leaves what the Go runtime and the dynamic loader need. Attempts that deserve a name raise SIGSYS; any
// other call fails.
func loadingPolicy(self uint32) policy {
	return policy{[]rule{
		{calls: `read write writev pread64 lseek close fstat newfstatat openat seccomp
			munmap mprotect madvise brk futex nanosleep clock_nanosleep clock_gettime gettimeofday sched_yield
			rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall getpid gettid getcpu getrandom
			set_robust_list rseq sched_getaffinity exit exit_group
			epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2`, answer: allow},
		// Shared and growing mappings would escape the limit on memory.
		{calls: "mmap", when: condition{3, unix.MAP_SHARED | unix.MAP_GROWSDOWN, 0}, answer: allow},
		{calls: "clone", when: condition{0, unix.CLONE_THREAD, unix.CLONE_THREAD}, answer: allow},
		{calls: "kill tgkill", when: equals(0, self), answer: allow},
		{calls: "open openat2 creat socket socketpair clone fork vfork execve execveat kill tgkill tkill ptrace " +
			"unlink unlinkat rename renameat renameat2 mkdir mkdirat rmdir link linkat symlink symlinkat " +
			"chmod fchmodat truncate", answer: trap},
	}, absent}
}
