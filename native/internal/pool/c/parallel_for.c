
/* uir_parallel_for, which plain C declares and the host defines. */
static void (*uir_host_pool)(int, int, void (*)(int, int, void *), void *);
static int uir_host_threads;

struct uir_host_loop {
    void (*uir_body)(int, void *);
    void *uir_context;
};

static void uir_host_iteration(int uir_task_index, int uir_worker, void *uir_context) {
    struct uir_host_loop *uir_loop = uir_context;
    (void)uir_worker;
    uir_loop->uir_body(uir_task_index, uir_loop->uir_context);
}

void uir_parallel_for(int uir_count, void (*uir_body)(int, void *), void *uir_context) {
    struct uir_host_loop uir_loop = {uir_body, uir_context};
    uir_host_pool(uir_host_threads, uir_count, uir_host_iteration, &uir_loop);
}
