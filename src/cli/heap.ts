const FLAGS = [
  // On a machine with memory to spare, V8 lets garbage grow to several times the live heap.
  '--optimize-for-size',
  // At about the 500th call, hundreds of functions are compiled at once. A compiler thread would free their working
  // memory only after the last of them, and the allocator would keep those 40 MB.
  '--no-maglev-destroy-on-background',
];

/** For a server that runs all day. Call it once the program has loaded: a changed flag voids the compile cache. */
export function keepHeapSmall(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString(FLAGS.join(' '));
}
