/**
 * For a server that runs all day. On a machine with memory to spare, V8 lets garbage grow to several times the live
 * heap. Call it once the program has loaded: a changed flag voids the compile cache.
 */
export function keepHeapSmall(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--optimize-for-size');
}
