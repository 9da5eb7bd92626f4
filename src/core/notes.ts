/** A sentence for a result's `note`, or nothing where it does not apply. */
export type Remark = string | false | null | undefined;

export const joinNotes = (...remarks: Remark[]): string | null => remarks.filter(Boolean).join(' ') || null;

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
