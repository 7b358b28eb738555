// Makes an x86 processor look, to one command and its children, as if it had AVX2 alone. For Linux with cpuid_fault.
//
//   cc -shared -fPIC benchmarks/avx2_only.c -o avx2_only.so
//   LD_PRELOAD=$PWD/avx2_only.so .venv/bin/python benchmarks/tracking.py VIDEO...
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer(int number, siginfo_t *info, void *context) {
    greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (*(unsigned short *)saved[REG_RIP] != 0xa20f) {  // not CPUID, but a real fault
        signal(SIGSEGV, SIG_DFL);
        return;
    }
    unsigned leaf = saved[REG_RAX], part = saved[REG_RCX], a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, part, a, b, c, d);
    allow_cpuid(0);
    if (leaf == 7 && part == 0) b &= ~0xdc230000u, c &= ~0x5f42u, d &= ~0x3c0010cu;  // AVX-512, GFNI and AMX
    if (leaf == 7 && part == 1) a &= ~0x30u, d = 0;                                  // VNNI and bfloat16
    saved[REG_RAX] = a, saved[REG_RBX] = b, saved[REG_RCX] = c, saved[REG_RDX] = d, saved[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
    if (allow_cpuid(0)) {
        perror("CPUID cannot be trapped here");
        _exit(1);
    }
}
