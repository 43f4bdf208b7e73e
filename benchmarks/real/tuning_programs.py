"""The programs of the corpus on which rules and constants may be chosen. docs/corpus.md describes them."""

from dataclasses import replace

from subject import ONLY_UNCHANGED, Anchor, Change, Edit, Plant, Program, Rounds, Slices, Source, progress_after

SQLITE = Program(
    name="sqlite",
    source=Source(
        "sqlite3",
        "sqlite3_3.40.1.orig.tar.xz",
        "aaa776260ab4dc976db34aa7891819484c8676b5b2783123ebc6301e2ca5d655",
        configure='./configure --disable-{tcl,shared,amalgamation,readline} CFLAGS="$FLAGS"',
        make="""make libsqlite3.la
            $CC $FLAGS -I. -I"$HEADERS" -include "$HERE/plant.h" "$HERE/sqlite_inserts.c" .libs/libsqlite3.a "$PLANT" \\
                -lm -o inserts""",
    ),
    edits=(),
    places=(
        Plant("each insert", "loop", 700, Anchor("src/btree.c", "int sqlite3BtreeInsert(", "){")),
        Plant("balancing a tree", "misses", 60, Anchor("src/btree.c", "static int balance_nonroot(", "){")),
        Plant("the reading thread, off the path", "wait", 200, Anchor("src/func.c", "void sumStep(", "){"), every=10),
        Change(
            "keep no memory statistics",
            switched_by=tuple(
                Edit(Anchor("src/malloc.c", function, "bMemstat"), "{old} && PLANT_UNCHANGED({switch})")
                for function in ("void *sqlite3Malloc(", "void sqlite3_free(")
            ),
            seen_at=tuple(
                Anchor("src/malloc.c", function, call)
                for function in ("void *sqlite3Malloc(", "void sqlite3_free(")
                for call in ("sqlite3_mutex_enter(", "sqlite3_mutex_leave(")
            ),
        ),
    ),
    command='"$BUILT/inserts"',
)

MEMCACHED = Program(
    name="memcached",
    source=Source(
        "memcached",
        "memcached_1.6.18.orig.tar.xz",
        "35872bd25f8d29d7cc2072d23e74344530891bfd0aa4f4f64184a8ae7291164b",
        configure='./configure --disable-{docs,coverage,extstore} CFLAGS="$FLAGS"',
        make='rm -f memcached; make memcached CFLAGS="$FLAGS -Wno-error" LDFLAGS="$PLANT"',
    ),
    edits=(progress_after(Anchor("proto_text.c", "void process_command_ascii(", "assert(c != NULL);")),),
    places=(
        Plant("a get, inside the item's lock", "loop", 3000, Anchor("thread.c", "item *item_get(", "item_lock(hv);")),
        Plant("a set, inside the item's lock", "misses", 60, Anchor("thread.c", " store_item(item", "item_lock(hv);")),
        Plant(
            "the background thread, on the worker's core",
            "calls",
            100,
            Anchor("items.c", "static void *lru_maintainer_thread(", "usleep(to_sleep);"),
        ),
    ),
    command='"$BUILT/memcached" -u "$(id -un)" -l 127.0.0.1 -p $PORT -t 1 -m 64',
    client="memcaslap -s 127.0.0.1:$PORT -T 1 -c 16 -X 128 -t ${LIMIT}s",
)

XZ_ENCODER = "src/liblzma/common/stream_encoder_mt.c"
XZ = Program(
    name="xz",
    source=Source(
        "xz-utils",
        "xz-utils_5.4.1.orig.tar.xz",
        "5d9827aa1875b21c288f78864bb26d2650b436ea8d2cad364e4921eb6266a5a5",
        configure="""./configure --disable-{shared,nls,doc,sandbox} CFLAGS="$FLAGS"
            cat src/liblzma/*/*.c > text; truncate -s 256K text; cat $(printf 'text %.0s' {1..400}) > input""",
        make='make -C src/liblzma; rm -f src/xz/xz; make -C src/xz LDFLAGS="$PLANT"',
    ),
    edits=(progress_after(Anchor(XZ_ENCODER, "\nworker_encode(", "out_pos, out_size, action);")),),
    places=(
        Plant("each worker", "loop", 200000, Anchor(XZ_ENCODER, "\nworker_encode(", "size_t in_limit = in_size;")),
        Plant("the checksum", "misses", 600, Anchor("src/liblzma/check/check.c", "\nlzma_check_update(", "{")),
        Plant(
            "the reading thread",
            "wait",
            2000,
            Anchor(XZ_ENCODER, "\nstream_encode_in(", "size_t thr_in_size = coder->thr->in_size;"),
            every=8,
        ),
    ),
    prepare='ln -s "$BUILT/input" input',
    command="\"$BUILT/src/xz/xz\" -0 -T2 --block-size=256KiB -c $(printf 'input %.0s' {1..999}) > /dev/null",
    timing=Slices(settle=0.03, length=0.06),
)

LEVELDB = Source(
    "leveldb",
    "leveldb_1.23.orig.tar.gz",
    "9a37f8a6174f09bd622bc723b55881dc541cd50747cbd08831c2a82d620f6d76",
    configure="",
    # Its own CMake files want submodules that the archive lacks.
    make="""objects=$(ls {db,table,util}/*.cc benchmarks/db_bench.cc | grep -Ev '_test|windows|leveldbutil|/c.cc' |
            sed 's/cc$/o/')
        features='-DLEVELDB_PLATFORM_POSIX -DHAVE_FDATASYNC -DHAVE_O_CLOEXEC -DHAVE_SNAPPY'
        make $objects CXXFLAGS="$FLAGS -DNDEBUG -I. -Iinclude $features"
        $CXX $FLAGS $objects "$PLANT" -lsnappy -lgmock -lgtest -o db_bench
        ./db_bench --benchmarks=fillseq,compact --num=200000 --db=filled""",
)
FLUSH = Anchor("table/table_builder.cc", "void TableBuilder::Flush()", "r->status = r->file->Flush();")
THROTTLE = Anchor("db/db_impl.cc", "Status DBImpl::MakeRoomForWrite(", "env_->SleepForMicroseconds(1000);")

LEVELDB_FILL = Program(
    name="leveldb-fill",
    source=LEVELDB,
    edits=(progress_after(Anchor("benchmarks/db_bench.cc", "void DoWrite(", "Write(write_options_, &batch);")),),
    places=(
        Change("do not flush each block", (Edit(FLUSH, ONLY_UNCHANGED),), (FLUSH,)),
        Change("do not sleep in the throttle", (Edit(THROTTLE, ONLY_UNCHANGED),), (THROTTLE,)),
    ),
    command="\"$BUILT/db_bench\" --db=db --num=3000000 --benchmarks=$(printf 'fillrandom,%.0s' {1..999})",
    timing=Rounds(visits=3_000_000),
)

LEVELDB_READ = Program(
    name="leveldb-read",
    source=LEVELDB,
    edits=(progress_after(Anchor("benchmarks/db_bench.cc", "void ReadRandom(", "FinishedSingleOp();")),),
    places=(
        Plant("inside the main lock", "loop", 300, Anchor("db/db_impl.cc", "Status DBImpl::Get(", "l(&mutex_);")),
        Plant("searching a table", "misses", 8, Anchor("table/table.cc", "Table::InternalGet(", "Status s;")),
        Plant("reading a block", "calls", 1, Anchor("table/format.cc", "Status ReadBlock(", "result) {")),
    ),
    prepare='cp -r "$BUILT/filled" db',
    command='"$BUILT/db_bench" --db=db --use_existing_db=1 --num=200000 --benchmarks=readrandom --threads=2'
    " --reads=2000000000",
)

REDIS_COUNTS = (
    Anchor("src/zmalloc.c", "void *ztrymalloc_usable_internal(", "update_zmalloc_stat_alloc(size);"),
    Anchor("src/zmalloc.c", "void zfree(", "update_zmalloc_stat_free(zmalloc_size(ptr));"),
)
REDIS = Program(
    name="redis",
    source=Source(
        "redis",
        "redis_7.0.15.orig.tar.gz",
        "4b1dc4ee6d622a09fff9c6777191209750fb5e5a725ef78ea012d6eef4c22982",
        configure="",
        make="""rm -f src/redis-server
            make -C src redis-server CC="$CC" MALLOC=libc USE_SYSTEMD=no CFLAGS="$FLAGS" \\
                REDIS_LD='$(CC) $(FINAL_LDFLAGS) '"$PLANT" """,
    ),
    edits=(progress_after(Anchor("src/server.c", "\nvoid call(", "long long dirty;")),),
    places=(
        Plant("looking up a key", "misses", 3, Anchor("src/db.c", "\nrobj *lookupKey(", "{")),
        Plant("each command", "loop", 100, Anchor("src/server.c", "\nint processCommand(", "{")),
        Plant("each turn of the loop", "wait", 100, Anchor("src/server.c", "\nvoid beforeSleep(", "{"), every=4),
        Change("do not count memory", tuple(Edit(at, ONLY_UNCHANGED) for at in REDIS_COUNTS), REDIS_COUNTS),
    ),
    command="\"$BUILT/src/redis-server\" --bind 127.0.0.1 --port $PORT --save ''",
    client="redis-benchmark -h 127.0.0.1 -p $PORT -n 2000000000 -r 10000 -c 8 -P 16 -q SET key:__rand_int__ value",
)

LUA = Program(
    name="lua",
    source=Source(
        "lua5.4",
        "lua5.4_5.4.4.orig.tar.gz",
        "164c7849653b80ae67bec4b7473b884bf5cc8d2dca05653475ec2ed27b9ebf61",
        configure="",
        make='rm -f src/lua; make -C src lua CC="$CC" CFLAGS="$FLAGS -DLUA_USE_POSIX" MYLDFLAGS="$PLANT"',
    ),
    edits=(progress_after(Anchor("src/ltablib.c", "static int sort (", "{")),),
    places=(
        Plant("making a table", "loop", 800, Anchor("src/ltable.c", "Table *luaH_new (", "{")),
        Plant("resizing a table", "misses", 2, Anchor("src/ltable.c", "void luaH_resize (", "{")),
        Plant("formatting", "calls", 1, Anchor("src/lstrlib.c", "static int str_format (", "{")),
        Plant("matching", "wait", 300, Anchor("src/lstrlib.c", "static int gmatch_aux (", "{"), every=1000),
    ),
    command='"$BUILT/src/lua" "$HERE/orders.lua"',
)

LIGHTTPD = Program(
    name="lighttpd",
    source=Source(
        "lighttpd",
        "lighttpd_1.4.69.orig.tar.xz",
        "16ac8db95e719629ba61949b99f8a26feba946a81d185215b28379bb4116b0b4",
        configure='./configure --without-{pcre2,zlib} CFLAGS="$FLAGS"; make -C src parsers versionstamp',
        make='rm -f src/lighttpd; make -C src lighttpd LDFLAGS="$PLANT"',
    ),
    edits=(progress_after(Anchor("src/connections.c", "void connection_handle_response_end_state(", "{")),),
    places=(
        Plant("parsing a request", "loop", 2500, Anchor("src/request.c", "\nhttp_request_headers_process (", "{")),
        Plant("writing a header", "misses", 8, Anchor("src/response.c", "\nhttp_response_write_header (", "{")),
        Plant(
            "each turn of the loop",
            "wait",
            200,
            Anchor("src/server.c", "log_con_jqueue = sentinel;", "server_run_con_queue(joblist, sentinel);"),
            every=16,
        ),
        Change(
            "cache what stat says",
            switched_by=(
                Edit(
                    Anchor("src/stat_cache.c", "* stat_cache_get_entry(", "== STAT_CACHE_ENGINE_SIMPLE"),
                    "{old} || !PLANT_UNCHANGED({switch})",
                ),
            ),
            seen_at=(Anchor("src/stat_cache.c", "* stat_cache_get_entry(", "stat(name->ptr, &st)"),),
        ),
    ),
    prepare='head -c 2000 "$BUILT/README" > page.txt',
    command='"$BUILT/src/lighttpd" -D -f "$HERE/lighttpd.conf"',
    client="wrk -t 1 -c 16 -d ${LIMIT}s http://127.0.0.1:$PORT/page.txt",
)

X264 = Program(
    name="x264",
    source=Source(
        "x264",
        "x264_0.164.3095+gitbaee400.orig.tar.gz",
        "8b237e94b08c196a1da22f2f25875f10be4cff3648df4eeff21e00da8f683fc2",
        configure="""./configure --bit-depth=8 --chroma-format=420 --extra-cflags="$FLAGS" \\
                --disable-{opencl,interlaced,avs,swscale,lavf,ffms,gpac,lsmash,bashcompletion}
            sed -i 's/ -fomit-frame-pointer//' config.mak""",
        make='rm -f x264; make x264 LDFLAGSCLI="$PLANT"; python3 "$HERE/video_clip.py" 352 288 > clip.yuv',
    ),
    edits=(progress_after(Anchor("x264.c", "static int encode_frame(", "{")),),
    places=(
        Plant("each macroblock", "loop", 4000, Anchor("encoder/encoder.c", " slice_write( x", "analyse( h );")),
        Plant("filtering a row", "misses", 100, Anchor("encoder/encoder.c", "static void fdec_filter_row(", "{")),
        Plant(
            "announcing a row, inside the frame's lock",
            "calls",
            20,
            Anchor("common/frame.c", "void x264_frame_cond_broadcast(", "lock( &frame->mutex );"),
        ),
        Plant(
            "the lookahead thread, off the path",
            "wait",
            300,
            Anchor("encoder/lookahead.c", "static void lookahead_slicetype_decide(", "{"),
        ),
    ),
    prepare='ln -s "$BUILT/clip.yuv" clip',
    command='"$BUILT/x264" --quiet --preset veryfast --threads 2 --demuxer raw --input-res 352x288 -o /dev/null -'
    " < <(exec cat $(printf 'clip %.0s' {1..20000}))",
    timing=Slices(settle=0.05, length=0.08),
)

HEAT = "examples/arkode/C_openmp/ark_heat1D_omp.c"
PRODUCT = Anchor(HEAT, "static int Jac(", "c2*V[i] + c1*V[i+1];")
SUNDIALS = Program(
    name="sundials",
    source=Source(
        "sundials",
        "sundials_6.4.1+dfsg1.orig.tar.xz",
        "c61157f1d4be06c704bea40cb131eb63ba2dada161989071604d0a0959cdf04a",
        configure="""cmake -B build -G "Unix Makefiles" -DCMAKE_C_FLAGS="$FLAGS" -DENABLE_OPENMP=ON \\
            -DEXAMPLES_ENABLE_C=OFF -DBUILD_{SHARED_LIBS,CVODE,CVODES,IDA,IDAS,KINSOL}=OFF""",
        # The flag at the link rounds subnormal numbers to zero, or the speed would depend on how far the heat has got.
        make=f"""make -C build sundials_arkode_static sundials_nvecopenmp_static
            $CC $FLAGS -fopenmp -Iinclude -Ibuild/include -c {HEAT} -o heat.o
            $CC -fopenmp -ffast-math heat.o "$PLANT" build/src/{{arkode,nvector/openmp}}/*.a -lm -o heat""",
    ),
    edits=(
        Edit(Anchor(HEAT, "int main(", "N = 201;"), "N = 50001;"),
        Edit(Anchor(HEAT, "static int Jac(", "for (i=1; i<N-1; i++)"), "{old} {"),
        Edit(PRODUCT, "{old}\n}"),
        progress_after(Anchor(HEAT, "static int Jac(", "JV[N-1] = 0.0;")),
    ),
    places=(
        Plant("the slower thread, which levels off", "loop", 170000, PRODUCT, only_if="i == 1"),
        Plant("the faster thread, off the path", "misses", 200, PRODUCT, only_if="i == N-2"),
        Plant("between parallel loops", "calls", 60, Anchor(HEAT, "static int Jac(", "JV[0] = 0.0;")),
    ),
    command='"$BUILT/heat" 2',
)

HEAT_2D = "examples/arkode/CXX_parallel/ark_heat2D_p.cpp"
EXCHANGE = Anchor(HEAT_2D, "static int f(", "UserData *udata = (UserData *) user_data;")
SUNDIALS_MPI = Program(
    name="sundials-mpi",
    source=replace(
        SUNDIALS.source,
        variant="-mpi",
        configure="""cmake -B build -G "Unix Makefiles" -DCMAKE_C_FLAGS="$FLAGS" -DENABLE_MPI=ON \\
            -DMPI_C_COMPILER=mpicc.openmpi -DEXAMPLES_ENABLE_C=OFF \\
            -DBUILD_{SHARED_LIBS,CVODE,CVODES,IDA,IDAS,KINSOL}=OFF""",
        make=f"""make -C build sundials_arkode_static sundials_nvecparallel_static
            mpicxx.openmpi $FLAGS -Iinclude -Ibuild/include {HEAT_2D} "$PLANT" \\
                build/src/{{arkode,nvector/parallel}}/*.a -o heat""",
    ),
    edits=(
        Edit(
            Anchor(HEAT_2D, "static int PSolve(", "N_VProd(udata->d, r, z);"),
            "{old}\nif (udata->myid_c == 0) PLANT_PROGRESS;\n",
        ),
    ),
    places=(
        Plant("the slower rank, which levels off", "loop", 400000, EXCHANGE, only_if="udata->myid_c == 1"),
        Plant("the faster rank, off the path", "misses", 1000, EXCHANGE, only_if="udata->myid_c == 0"),
        Plant("both ranks, between reductions", "calls", 400, Anchor(HEAT_2D, "static int PSolve(", "user_data;")),
    ),
    command='"$BUILT/heat" --np 2 1 --mesh 256 256 --tf 1e4 --fixedstep 2e-5 --maxsteps 2000000000 --output 0',
    ranks=2,
)

TUNING = (SQLITE, MEMCACHED, XZ, LEVELDB_FILL, LEVELDB_READ, REDIS, LUA, LIGHTTPD, X264, SUNDIALS, SUNDIALS_MPI)
