/** A copy without spare room. An array that was pushed to keeps space for 16 more items, which adds up in a large tree. */
export const shrunk = <T>(items: T[]): T[] => items.slice();
