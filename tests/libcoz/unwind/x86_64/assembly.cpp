// The habits of hand-written assembly. Each function takes a pointer to a function, which some of them call.
asm(R"(
  .macro function name
    .p2align 4
    .globl \name
    \name:
  .endm
  .macro short_loop
    mov $3, %ecx
    9: dec %ecx
    jnz 9b
  .endm
  .pushsection .text

function plant_return_addresses   # Leaves copies of its own all over the stack below.
  mov (%rsp), %rax
  mov $256, %ecx
  lea -2048(%rsp), %rdi
  rep stosq
  ret

function pushes_without_table
  push %rbx
  push %rbp
  sub $200, %rsp
  xor %ebp, %ebp
  short_loop
  add $200, %rsp
  pop %rbp
  pop %rbx
  ret

function keeps_sp_in_register     # As OpenBLAS does.
  sub $96, %rsp
  mov %rbx, (%rsp)
  mov %rbp, 8(%rsp)
  mov %rsp, %rbx
  sub $0x7080, %rsp
  and $-4096, %rsp
  mov %rdi, %rbp
  short_loop
  mov %rbx, %rsp
  mov (%rsp), %rbx
  mov 8(%rsp), %rbp
  add $96, %rsp
  ret

function keeps_sp_on_stack        # As libjpeg-turbo does.
  push %rbp
  mov %rsp, %rax
  sub $4, %rsp
  and $-32, %rsp
  mov %rax, (%rsp)
  mov %rsp, %rbp
  lea -64(%rbp), %rsp
  short_loop
  mov %rbp, %rsp
  pop %rsp
  pop %rbp
  ret

function has_empty_table
  .cfi_startproc
  push %rbx
  sub $32, %rsp
  short_loop
  call *%rdi
  add $32, %rsp
  pop %rbx
  ret
  .cfi_endproc

function has_partial_table
  .cfi_startproc
  push %rbx
  .cfi_adjust_cfa_offset 8
  sub $64, %rsp
  short_loop
  add $64, %rsp
  pop %rbx
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc

function calls_with_sp_in_register
  push %rbx
  mov %rsp, %rbx
  sub $100, %rsp
  and $-64, %rsp
  call *%rdi
  call keeps_sp_in_register
  mov %rbx, %rsp
  pop %rbx
  ret

function leaves_loop_in_the_middle
  push %rbx
  mov $4, %ebx
  1: test $1, %bl
  jnz 2f
  test %ebx, %ebx
  jnz 2f
  pop %rbx
  jmp pushes_without_table
  2: dec %ebx
  jmp 1b

function may_abort                # What follows the call is another function, with no filler between them.
  sub $24, %rsp
  test %rdi, %rdi
  jz 1f
  add $24, %rsp
  ret
  1: call abort@PLT
  xor %eax, %eax
  ret

function has_frame_expressions    # As OpenSSL does. The jump through memory leaves only the table to go by.
  .cfi_startproc
  mov %rsp, %rax
  .cfi_def_cfa_register %rax
  sub $128, %rsp
  and $-64, %rsp
  mov %rax, 16(%rsp)
  .cfi_escape 0x0f, 5, 0x77, 16, 0x06, 0x23, 8
  mov $3, %r9d
  mov %rax, 8(%rsp,%r9,8)
  .cfi_escape 0x0f, 10, 0x77, 8, 0x79, 0, 0x38, 0x1e, 0x22, 0x06, 0x23, 8
  mov %rax, %r11
  .cfi_def_cfa %r11, 8
  call pushes_without_table
  lea 1f(%rip), %rax
  mov %rax, (%rsp)
  jmp *(%rsp)
  1: mov %r11, %rsp
  .cfi_def_cfa_register %rsp
  ret
  .cfi_endproc

function plt_entry_of_mold
  endbr64
  mov $7, %r11d
  jmp *got_entry(%rip)

function hides_its_return
  sub $40, %rsp
  lea 1f(%rip), %rax
  mov %rax, (%rsp)
  jmp *(%rsp)
  1: add $40, %rsp
  ret

  .data
  got_entry: .quad pushes_without_table
  .popsection
)");
