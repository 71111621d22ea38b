; The device's side of the message log in docs/internals/runtime.md. `DEVICE` stands for the target's name of the
; device-wide scope. A fence or an atomic with no scope is seen by the host too.

@steeple_log = external addrspace(1) global ptr addrspace(1)
@steeple_log_used = external addrspace(1) global i64
; Bit 0: some thread has claimed the halt record. Bit 1: the record is complete.
@steeple_halted = external addrspace(1) global i32

; The halt record for the first thread to ask, and null for the others.
define ptr addrspace(1) @steeple_log_claim_halt() nounwind {
  %state = atomicrmw or ptr addrspace(1) @steeple_halted, i32 1 syncscope("DEVICE") monotonic
  %is_first = icmp eq i32 %state, 0
  %log = load ptr addrspace(1), ptr addrspace(1) @steeple_log
  %record = getelementptr i8, ptr addrspace(1) %log, i64 8
  %claimed = select i1 %is_first, ptr addrspace(1) %record, ptr addrspace(1) null
  ret ptr addrspace(1) %claimed
}

; Room for a print's record, or null if the log is full. The capacity is that of the part after the halt record.
define ptr addrspace(1) @steeple_log_claim_print(i64 %bytes) nounwind {
  %log = load ptr addrspace(1), ptr addrspace(1) @steeple_log
  %capacity = load i64, ptr addrspace(1) %log, align 8
  %used = atomicrmw add ptr addrspace(1) @steeple_log_used, i64 %bytes syncscope("DEVICE") monotonic
  %end = add i64 %used, %bytes
  %fits = icmp ule i64 %end, %capacity
  %prints = getelementptr i8, ptr addrspace(1) %log, i64 4104
  %record = getelementptr i8, ptr addrspace(1) %prints, i64 %used
  %claimed = select i1 %fits, ptr addrspace(1) %record, ptr addrspace(1) null
  ret ptr addrspace(1) %claimed
}

; Writes two words, and gives the address after them.
define ptr addrspace(1) @steeple_log_pair(ptr addrspace(1) %at, i64 %first, i64 %second) nounwind {
  store i64 %first, ptr addrspace(1) %at, align 8
  %middle = getelementptr i8, ptr addrspace(1) %at, i64 8
  store i64 %second, ptr addrspace(1) %middle, align 8
  %next = getelementptr i8, ptr addrspace(1) %at, i64 16
  ret ptr addrspace(1) %next
}

; Writes a piece of text, and gives the address after its padding.
define ptr addrspace(1) @steeple_log_text(ptr addrspace(1) %at, ptr %text, i64 %length) nounwind noinline optsize {
entry:
  %bytes = call ptr addrspace(1) @steeple_log_pair(ptr addrspace(1) %at, i64 0, i64 %length)
  br label %test
test:
  %index = phi i64 [ 0, %entry ], [ %following, %copy ]
  %has_more = icmp ult i64 %index, %length
  br i1 %has_more, label %copy, label %done
copy:
  %from = getelementptr i8, ptr %text, i64 %index
  %to = getelementptr i8, ptr addrspace(1) %bytes, i64 %index
  %byte = load i8, ptr %from
  store volatile i8 %byte, ptr addrspace(1) %to
  %following = add i64 %index, 1
  br label %test, !llvm.loop !0
done:
  %rounded = add i64 %length, 7
  %padded = and i64 %rounded, -8
  %next = getelementptr i8, ptr addrspace(1) %bytes, i64 %padded
  ret ptr addrspace(1) %next
}

define void @steeple_log_publish(ptr addrspace(1) %record, i64 %bytes) nounwind {
  fence seq_cst
  store volatile i64 %bytes, ptr addrspace(1) %record, align 8
  ret void
}

; Traps once the halt record is complete. A warp that runs in lockstep must meet before it spins, or the writer
; might never have its turn, so this stays one call that all lanes make.
define void @steeple_log_stop(i1 %wrote) nounwind noreturn noinline {
entry:
  %mark = select i1 %wrote, i32 2, i32 0
  fence seq_cst
  atomicrmw or ptr addrspace(1) @steeple_halted, i32 %mark syncscope("DEVICE") monotonic
  br label %wait
wait:
  %state = load atomic i32, ptr addrspace(1) @steeple_halted syncscope("DEVICE") monotonic, align 4
  %is_complete = icmp ugt i32 %state, 1
  br i1 %is_complete, label %stop, label %wait
stop:
  call void @llvm.trap()
  unreachable
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
