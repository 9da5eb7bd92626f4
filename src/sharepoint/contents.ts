import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { Failure, isFailure } from '../core/failure.ts';
import { limits, MB } from '../core/limits.ts';
import { joinNotes } from '../core/notes.ts';
import type { Picture } from '../core/picture.ts';
import { sha256 } from '../core/signing.ts';
import { textPart } from '../core/text-parts.ts';
import { decodeText } from '../documents/text.ts';
import { documentType } from '../documents/file-type.ts';
import type { SharePointClient } from '../graph/sharepoint/client.ts';
import type { Workers } from '../workers/workers.ts';
import type { Located } from './locate.ts';
import type { Item } from './model.ts';
import { notebookAdvice } from './notebooks.ts';

/** `digest` is of the whole text, so that parts of two different texts are never joined. */
export const DocumentPosition = z.object({ start: z.int().min(0), digest: z.string() });
type DocumentPosition = z.infer<typeof DocumentPosition>;

interface Download {
  size: number;
  encoding: 'utf8' | 'base64';
  content: string;
  note: string | null;
}

interface DocumentPart {
  content: string | null;
  pictures: Picture[];
  next: DocumentPosition | null;
  note: string | null;
}

interface DocumentText {
  markdown: string;
  digest: string;
  note: string | null;
}

export const DOWNLOAD_BYTES = 5 * MB;

const OPEN_IN_BROWSER = 'Open it in a browser, by the webUrl that sharepoint__get_drive_item gives.';

const isReadable = ({ name, mimeType }: Item) =>
  !['onenote', 'unknown'].includes(documentType(name, mimeType));

const changedMeanwhile = () =>
  new Failure(
    'conflict',
    'The file has changed since its earlier parts were read, so the next part would not join them.',
    'Read it again from the start, without a cursor.',
  );

function partOf(
  { markdown, digest, note }: DocumentText,
  position: DocumentPosition | undefined,
): DocumentPart {
  if (position && position.digest !== digest) throw changedMeanwhile();
  const { text, next } = textPart(markdown, position?.start ?? 0);
  return { content: text, pictures: [], next: next === null ? null : { start: next, digest }, note };
}

/** What is inside files: their bytes, or their text as Markdown. */
export class Contents {
  readonly #client: SharePointClient;
  readonly #workers: Pick<Workers, 'readDocument'>;
  /** Texts of several parts, by item and revision. The size is in characters. */
  readonly #texts = new LRUCache<string, DocumentText>({
    max: 16,
    maxSize: limits.documentBytes,
    sizeCalculation: ({ markdown }) => markdown.length,
  });

  constructor(client: SharePointClient, workers: Pick<Workers, 'readDocument'>) {
    this.#client = client;
    this.#workers = workers;
  }

  async download(file: Located): Promise<Download> {
    const { item } = file;
    const readable = isReadable(item);
    const instead = readable
      ? `Use sharepoint__read_document, which reads up to ${limits.documentBytes / MB} MB.`
      : (notebookAdvice(item) ?? OPEN_IN_BROWSER);
    const bytes = await this.#bytes(file, DOWNLOAD_BYTES, instead);
    const size = bytes.length;

    if (documentType(item.name, item.mimeType) !== 'text') {
      const content = Buffer.from(bytes).toString('base64');
      const note = readable
        ? 'To read or see what is in this file, use sharepoint__read_document.'
        : notebookAdvice(item);
      return { size, encoding: 'base64', content, note };
    }
    const content = decodeText(bytes);
    const note = joinNotes(
      content.includes('\uFFFD') &&
        'Each \uFFFD stands for bytes that are not Unicode text: the file may have been saved in an older encoding.',
      content.length > limits.textPartCharacters &&
        'sharepoint__read_document gives a text this long in parts.',
    );
    return { size, encoding: 'utf8', content, note };
  }

  async read(file: Located, position: DocumentPosition | undefined): Promise<DocumentPart> {
    const advice = notebookAdvice(file.item);
    if (advice) {
      throw new Failure('unsupported', 'That item is a OneNote notebook or one of its sections.', advice);
    }

    const key = `${file.address} ${file.revision}`;
    const kept = position && this.#texts.get(key);
    if (kept) return partOf(kept, position);

    const bytes = await this.#bytes(file, limits.documentBytes, OPEN_IN_BROWSER);
    const reading = await this.#workers.readDocument({
      name: file.item.name,
      mimeType: file.item.mimeType,
      bytes,
    });
    if (reading.kind !== 'text') {
      if (position) throw changedMeanwhile();
      const pictures = reading.kind === 'picture' ? [reading.picture] : [];
      return { content: null, pictures, next: null, note: reading.note };
    }
    const text = {
      markdown: reading.markdown,
      digest: sha256(reading.markdown).slice(0, 16),
      note: reading.note,
    };
    if (text.markdown.length > limits.textPartCharacters) this.#texts.set(key, text);
    return partOf(text, position);
  }

  /** The listed size only saves a download that is bound to fail; the stream is capped whatever it says. */
  async #bytes({ item, address }: Located, limit: number, instead: string): Promise<Uint8Array> {
    if (item.kind === 'folder' || item.kind === 'package') {
      throw new Failure(
        'bad_input',
        `That item is a ${item.kind}, not a file.`,
        notebookAdvice(item) ?? 'See what is in it with sharepoint__list_drive_items.',
      );
    }
    const tooLarge = () =>
      new Failure(
        'too_large',
        `The file is larger than this tool's limit of ${limit / MB} MB (${limit.toLocaleString('en')} bytes).`,
        instead,
      );
    if (item.size !== null && item.size > limit) throw tooLarge();
    try {
      return await this.#client.download(`${address}/content`, limit);
    } catch (error) {
      throw isFailure(error, 'too_large') ? tooLarge() : error;
    }
  }
}
