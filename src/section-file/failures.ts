import { Failure } from '../core/failure.ts';

const COPY_AGAIN = 'Export or download it from OneNote again.';

/** `detail` ends the sentence "The file is damaged: …". */
export const damaged = (detail: string): Failure =>
  new Failure('unreadable', `The file is damaged: ${detail}.`, COPY_AGAIN);

export const cutShort = (): Failure => new Failure('unreadable', 'The file is cut short.', COPY_AGAIN);

export const locked = (): Failure =>
  new Failure(
    'forbidden',
    'The section is protected by a password.',
    'Read it in OneNote, or remove the password there and export it again.',
  );

export const unsupported = (what: string, next = COPY_AGAIN): Failure =>
  new Failure('unsupported', what, next);

export const tooMuch = (subject: string): Failure =>
  new Failure('too_large', `${subject} holds more than can be read.`, 'Split it in OneNote.');
