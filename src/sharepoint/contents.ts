import { Failure, isFailure } from '../core/failure.ts';
import { limits, MB } from '../core/limits.ts';
import { joinNotes } from '../core/notes.ts';
import type { DocumentPosition, DocumentRequest } from '../documents/excerpt/request.ts';
import { documentType, isTextual } from '../documents/file-type.ts';
import type { SharePointClient } from '../graph/sharepoint/client.ts';
import type { DocumentPart, Documents } from '../workers/documents.ts';
import type { Located } from './locate.ts';
import type { Item } from './model.ts';
import { notebookAdvice } from './notebooks.ts';

interface Download {
  size: number;
  encoding: 'utf8' | 'base64';
  content: string;
  note: string | null;
}

export const DOWNLOAD_BYTES = 5 * MB;

const OPEN_IN_BROWSER = 'Open it in a browser, by the webUrl that sharepoint__get_drive_item gives.';

const isReadable = ({ name, mimeType }: Item) =>
  !['onenote', 'unknown'].includes(documentType(name, mimeType));

/** What is inside files: their bytes, or their text as Markdown. */
export class Contents {
  readonly #client: SharePointClient;
  readonly #documents: Documents;

  constructor(client: SharePointClient, documents: Documents) {
    this.#client = client;
    this.#documents = documents;
  }

  async download(file: Located): Promise<Download> {
    const { item } = file;
    const readable = isReadable(item);
    const instead = readable
      ? `Use sharepoint__read_document, which reads up to ${limits.documentBytes / MB} MB.`
      : (notebookAdvice(item) ?? OPEN_IN_BROWSER);
    const bytes = await this.#bytes(file, DOWNLOAD_BYTES, instead);
    const size = bytes.length;

    if (!isTextual(documentType(item.name, item.mimeType))) {
      const content = Buffer.from(bytes).toString('base64');
      const note = readable
        ? 'To read or see what is in this file, use sharepoint__read_document.'
        : notebookAdvice(item);
      return { size, encoding: 'base64', content, note };
    }
    const content = (await import('../documents/text.ts')).decodeText(bytes);
    const note = joinNotes(
      content.includes('\uFFFD') &&
        'Each \uFFFD stands for bytes that are not Unicode text: the file may have been saved in an older encoding. sharepoint__read_document reads it with encoding, such as windows-1252.',
      content.length > limits.textPartCharacters &&
        'sharepoint__read_document gives a text this long in parts.',
    );
    return { size, encoding: 'utf8', content, note };
  }

  async read(
    file: Located,
    request: DocumentRequest,
    position: DocumentPosition | undefined,
  ): Promise<DocumentPart> {
    const advice = notebookAdvice(file.item);
    if (advice) {
      throw new Failure('unsupported', 'That item is a OneNote notebook or one of its sections.', advice);
    }

    const { name, mimeType, size } = file.item;
    const download = async () => ({
      name,
      mimeType,
      bytes: await this.#bytes(file, limits.documentBytes, OPEN_IN_BROWSER),
    });
    // A file past the limit is refused before any download, so it need not wait for room.
    const source = {
      key: `${file.address} ${file.revision} ${name}`,
      size: size && size > limits.documentBytes ? 0 : size,
      download,
    };
    return this.#documents.part(source, request, position);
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
