/** A result's `note`, from the sentences that apply. Null if none does. */
export const joinNotes = (...notes: (string | false | null | undefined)[]): string | null =>
  notes.filter(Boolean).join(' ') || null;
