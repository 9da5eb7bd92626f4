import { Failure } from './failure.ts';

export const MB = 1024 * 1024;

export const limits = {
  requestBytes: 6 * MB,
  pageBytes: 64 * MB,
  nesting: 200,
  /** Of a page, or held at once of an Office file. Many more would fill a thread's memory, slowly. */
  elements: 400_000,
  documentBytes: 50 * MB,
  unpackedBytes: 250 * MB,
  /** Of XML that is held at once: a slide, a paragraph or a row, but not a whole sheet. */
  heldXmlBytes: 32 * MB,
  /** As UTF-8, once converted. */
  documentTextBytes: 80 * MB,
  writeBytes: 4 * MB,
  textPartCharacters: 40_000,
} as const;

export function tooLarge(subject: string, limitBytes: number, next: string): Failure {
  return new Failure('too_large', `${subject} is larger than the limit of ${limitBytes / MB} MB.`, next);
}

export function tooManyElements(subject: string, next: string): Failure {
  const limit = limits.elements.toLocaleString('en');
  return new Failure('too_large', `${subject} has more than the limit of ${limit} elements.`, next);
}

export function tooDeep(subject: string, next: string): Failure {
  return new Failure(
    'too_large',
    `${subject} is nested deeper than the limit of ${limits.nesting} levels.`,
    next,
  );
}
