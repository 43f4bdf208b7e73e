"""The programs of the corpus that stay out of all tuning. docs/corpus.md says what may be done with them."""

from subject import Anchor, Change, Edit, Plant, Program, Slices, Source, progress_after

NGINX_REQUEST = "src/http/ngx_http_request.c"
NGINX_LOG = Anchor("src/http/modules/ngx_http_log_module.c", "\nngx_http_log_write(", "#else\n        n = ")
NGINX = Program(
    name="nginx",
    is_held_out=True,
    source=Source(
        "nginx",
        "nginx_1.22.1.orig.tar.gz",
        "9ebb333a9e82b952acd3e2b4aeb1d4ff6406f72491bab6cd9fe69f0dea737f31",
        configure="""./configure --prefix=. --without-http_{rewrite,gzip}_module --with-cc-opt="$FLAGS" \\
            --with-ld-opt='$(PLANT)'""",
        make="rm -f objs/nginx; make -f objs/Makefile binary",
    ),
    edits=(progress_after(Anchor(NGINX_REQUEST, "\nngx_http_log_request(", "*cmcf;")),),
    places=(
        Plant("each request", "loop", 1500, Anchor(NGINX_REQUEST, "\nngx_http_process_request(", "r->connection;")),
        Plant(
            "writing a header", "misses", 15, Anchor("src/http/ngx_http_core_module.c", "\nngx_http_send_header(", "{")
        ),
        Plant(
            "each turn of the loop", "wait", 200, Anchor("src/event/ngx_event.c", "_events_and_timers(", "{"), every=16
        ),
        Change(
            "write no access log",
            switched_by=(Edit(NGINX_LOG, "{old} !PLANT_UNCHANGED({switch}) ? (ssize_t)len : "),),
            seen_at=(Anchor(NGINX_LOG.file, "? (ssize_t)len : ", "ngx_write_fd("),),
        ),
    ),
    prepare="""mkdir logs html; head -c 2000 "$BUILT/CHANGES" > html/page.txt
        echo "daemon off; master_process off; events {}
            http { keepalive_requests 65535; server { listen 127.0.0.1:$PORT; } }" > nginx.conf""",
    command='"$BUILT/objs/nginx" -p . -c nginx.conf',
    client="wrk -t 1 -c 16 -d ${LIMIT}s http://127.0.0.1:$PORT/page.txt",
)

LBZIP2 = Program(
    name="lbzip2",
    is_held_out=True,
    source=Source(
        "lbzip2",
        "lbzip2_2.5.orig.tar.bz2",
        "eec4ff08376090494fa3710649b73e5412c3687b4b9b758c93f73aa7be27555b",
        # Its copy of gnulib knows glibc by a macro that is gone.
        configure="""./configure CFLAGS="$FLAGS -D_IO_ftrylockfile"
            cat src/*.c lib/*.c > text; truncate -s 1M text; cat $(printf 'text %.0s' {1..100}) > input""",
        make='make -C lib; rm -f src/lbzip2; make -C src CPPFLAGS="-include ../lib/config.h" LDFLAGS="$PLANT"',
    ),
    edits=(progress_after(Anchor("src/compress.c", "\ndo_reorder(", "order = wblk->next;")),),
    places=(
        Plant("each worker", "loop", 1000000, Anchor("src/compress.c", "\ndo_collect(", "sched_unlock();")),
        Plant(
            "inside the scheduler's lock", "misses", 3000, Anchor("src/compress.c", "\ndo_transmit(", "sched_lock();")
        ),
        Plant(
            "the writing thread, off the path",
            "wait",
            1000,
            Anchor("src/process.c", "\nsink_thread_proc(", "xwrite(block.buffer, block.size);"),
        ),
    ),
    prepare='ln -s "$BUILT/input" input',
    command="\"$BUILT/src/lbzip2\" -1 -n 2 -c $(printf 'input %.0s' {1..999}) > /dev/null",
    timing=Slices(settle=0.03, length=0.06),
)

MINIMAP2 = Program(
    name="minimap2",
    is_held_out=True,
    source=Source(
        "minimap2",
        "minimap2_2.24+dfsg.orig.tar.xz",
        "bd8e76cad8e4d4ea19844707bf4f2a825de10372dc6c8ba15426ef9c20854b0f",
        configure="",
        make="""rm -f minimap2; make minimap2 CC="$CC" CFLAGS="$FLAGS" LIBS="$PLANT -lm -lz"
            python3 "$HERE/dna_reads.py" genome.fa reads.fa""",
    ),
    edits=(progress_after(Anchor("map.c", "static void worker_for(", "{")),),
    places=(
        Plant("chaining, in each worker", "loop", 60000, Anchor("lchain.c", "*mg_lchain_dp(", "max_drop = bw;")),
        Plant("between parallel loops", "calls", 1000, Anchor("map.c", "*worker_pipeline(", "// step 1: map")),
        Plant("reading, on a worker's core", "misses", 100, Anchor("bseq.c", "void kseq2bseq(", "int i;")),
    ),
    prepare='ln -s "$BUILT/reads.fa" reads',
    command='"$BUILT/minimap2" -v 1 -t 2 -K 100k -o /dev/null "$BUILT/genome.fa" -'
    " < <(exec cat $(printf 'reads %.0s' {1..20000}))",
    timing=Slices(settle=0.03, length=0.06),
)

HELD_OUT = (NGINX, LBZIP2, MINIMAP2)
