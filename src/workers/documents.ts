import { LRUCache } from 'lru-cache';
import type { Clock } from '../core/clock.ts';
import { Failure } from '../core/failure.ts';
import { limits, MB } from '../core/limits.ts';
import { joinNotes } from '../core/notes.ts';
import type { Picture } from '../core/picture.ts';
import { sha256 } from '../core/signing.ts';
import type { Outline } from '../documents/excerpt/excerpt.ts';
import { choosePages, refuseMissingPages } from '../documents/excerpt/of-pages.ts';
import {
  parsePages,
  type DocumentPosition,
  type DocumentRequest,
  type Position,
} from '../documents/excerpt/request.ts';
import { typeOfFile } from '../documents/file-type.ts';
import { numberList } from '../documents/pages.ts';
import type { DocumentFile, DocumentReading, ReadOptions, Span } from '../documents/types.ts';
import { MemoryBudget } from './memory-budget.ts';
import type { Workers } from './workers.ts';

const CACHE_BYTES = 110 * MB;
const CACHE_ENTRIES = 32;

export interface DocumentSource {
  /** Changes whenever the file's bytes do. */
  key: string;
  /** Null if only the download will tell. */
  size: number | null;
  download(): Promise<DocumentFile>;
}

export interface DocumentPart {
  size: number;
  /** Only in the first part. */
  outline?: Outline;
  content: string | null;
  pictures: Picture[];
  next: DocumentPosition | null;
  note: string | null;
}

type Part = Omit<DocumentPart, 'size' | 'outline' | 'next'> & { outline: Outline; next: Position | null };
type Converter = Pick<Workers, 'readDocument' | 'drawPdfPages'>;

/** What is kept of one file. */
interface Opened {
  size: number;
  digest: string;
  /** Dropped once the reading has all that can be asked for. */
  file: DocumentFile | undefined;
  /** The latest, and the options that it was read with. */
  last?: { options: ReadOptions; reading: DocumentReading };
}

/** Gives documents part by part, wherever they come from. A file that was read lately is not fetched or parsed again. */
export class Documents {
  readonly #converter: Converter;
  readonly #opened = new LRUCache<string, Opened>({ max: CACHE_ENTRIES, maxSize: CACHE_BYTES });
  /** Files that are being downloaded or wait to be converted: one of the largest, and some small ones. */
  readonly #downloads: MemoryBudget;

  constructor(clock: Clock, converter: Converter) {
    this.#downloads = new MemoryBudget(clock, 2 * limits.documentBytes - MB);
    this.#converter = converter;
  }

  async part(
    source: DocumentSource,
    request: DocumentRequest,
    position: DocumentPosition | undefined,
  ): Promise<DocumentPart> {
    const { parseEncoding } = await import('../documents/text.ts');
    const options = { pages: parsePages(request.pages), encoding: parseEncoding(request.encoding) };
    const answer = async (opened: Opened): Promise<DocumentPart> => {
      if (position && position.digest !== opened.digest) throw changedMeanwhile();
      try {
        const { outline, next, ...part } = await this.#partOf(opened, request, options, position);
        return {
          size: opened.size,
          ...(!position && { outline }),
          ...part,
          next: next && { ...next, digest: opened.digest },
        };
      } finally {
        // The cache measures an entry only when it is new.
        this.#opened.set(source.key, { ...opened }, { size: Math.min(bytesOf(opened) + 1, CACHE_BYTES) });
      }
    };
    const kept = this.#opened.get(source.key);
    if (kept) return answer(kept);
    return this.#downloads.spend(source.size ?? limits.documentBytes - MB, async () =>
      answer(this.#opened.get(source.key) ?? open(await source.download())),
    );
  }

  async #partOf(
    opened: Opened,
    request: DocumentRequest,
    options: ReadOptions,
    position: Position | undefined,
  ): Promise<Part> {
    const { excerptOf, outlineOf } = await import('../documents/excerpt/excerpt.ts');
    const { file } = opened;
    if (request.asImages && file && (await typeOfFile(file)) === 'pdf') {
      const reading = request.find ? await this.#read(opened, options) : undefined;
      if (!reading) return this.#draw(file, options.pages ?? [{ first: 1, last: Infinity }], position, null);
      if (reading.kind === 'paged') {
        const { chosen, remark: found } = choosePages(reading, request);
        const remark = joinNotes(found, reading.note);
        const spans = chosen.map(({ number }) => ({ first: number, last: number }));
        if (spans.length > 0) return this.#draw(file, spans, position, remark);
        return { outline: outlineOf(reading), content: null, pictures: [], next: null, note: remark };
      }
    }
    const reading = await this.#read(opened, options);
    const outline = outlineOf(reading);
    if (reading.kind !== 'picture' && reading.kind !== 'unreadable') {
      return { outline, pictures: [], ...excerptOf(reading, request, position) };
    }
    const pictures = reading.kind === 'picture' ? [reading.picture] : [];
    return { outline, content: null, pictures, next: null, note: reading.note };
  }

  async #read(opened: Opened, options: ReadOptions): Promise<DocumentReading> {
    const { file, last } = opened;
    if (last && (!file || covers(last, options))) return last.reading;
    const reading = await this.#converter.readDocument(file!, options);
    opened.last = { options, reading };
    if (reading.kind === 'workbook' || reading.kind === 'picture') opened.file = undefined;
    return reading;
  }

  async #draw(
    file: DocumentFile,
    spans: Span[],
    position: Position | undefined,
    remark: string | null,
  ): Promise<Part> {
    const from = (start: number) =>
      spans
        .filter(({ last }) => last >= start)
        .map(({ first, last }) => ({ first: Math.max(first, start), last }));
    const { pageCount, pages, note } = await this.#converter.drawPdfPages(
      file.bytes,
      from(position?.piece ?? 1),
    );
    refuseMissingPages(spans, pageCount, 'page');
    const numbers = pages.map(({ number }) => number);
    const following = from((numbers.at(-1) ?? pageCount) + 1).reduce(
      (least, { first }) => Math.min(least, first),
      Infinity,
    );
    return {
      outline: { pageCount, sheets: null },
      content: null,
      pictures: pages.map(({ picture }) => picture),
      next: following <= pageCount ? { piece: following, start: 0 } : null,
      note: joinNotes(
        remark,
        `Shown: ${numbers.length > 1 ? 'pages' : 'page'} ${numberList(numbers)} of ${pageCount}.`,
        note,
      ),
    };
  }
}

const open = (file: DocumentFile): Opened => ({
  file,
  size: file.bytes.length,
  digest: sha256(file.bytes).slice(0, 16),
});

/** Whether what was read last has all that is wanted now. The reading of a very long PDF stops early. */
function covers({ options, reading }: NonNullable<Opened['last']>, wanted: ReadOptions): boolean {
  const isWhole = !options.pages && (reading.kind !== 'paged' || reading.pages.length === reading.pageCount);
  return (
    options.encoding === wanted.encoding &&
    (isWhole || JSON.stringify(options.pages) === JSON.stringify(wanted.pages))
  );
}

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

function bytesOf({ file, last }: Opened): number {
  const reading = last?.reading;
  const parts = [file?.bytes.length ?? 0];
  if (reading?.kind === 'text') parts.push(2 * reading.markdown.length);
  if (reading?.kind === 'picture') parts.push(reading.picture.bytes.length);
  if (reading?.kind === 'paged') parts.push(sum(reading.pages.map(({ markdown }) => 2 * markdown.length)));
  if (reading?.kind === 'workbook') {
    parts.push(
      sum(
        reading.sheets.map(
          ({ rows, blocks }) =>
            rows.bytes.length + rows.index.byteLength + 2 * sum(blocks.map(({ length }) => length)),
        ),
      ),
    );
  }
  return sum(parts);
}

const changedMeanwhile = () =>
  new Failure(
    'conflict',
    'The file has changed since its earlier parts were read, so the next part would not join them.',
    'Read it again from the start, without a cursor.',
  );
