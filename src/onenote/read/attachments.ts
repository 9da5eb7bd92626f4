import { LRUCache } from 'lru-cache';
import { Failure } from '../../core/failure.ts';
import { MB } from '../../core/limits.ts';
import type { Picture } from '../../core/picture.ts';
import { textPart } from '../../core/text-parts.ts';
import type { DocumentReading } from '../../documents/types.ts';
import type { PageContent, Root } from '../../model/model.ts';
import type { Resource } from '../../page/render.ts';
import type { Workers } from '../../workers/workers.ts';
import type { PageLoader } from './page-loader.ts';
import type { Sources } from '../sources/sources.ts';

const MOST_LISTED = 30;

export interface AttachmentPart extends Resource {
  size: number;
  content: string | null;
  next: number | null;
  pictures: Picture[];
  note: string | null;
}

interface Converted {
  resource: Resource;
  size: number;
  reading: DocumentReading;
}

/** A page's pictures and files, in a form that a model can read. */
export class Attachments {
  readonly #sources: Sources;
  readonly #loader: PageLoader;
  readonly #workers: Workers;
  /** Documents that have more parts to come. A resource never changes under its id. */
  readonly #unfinished = new LRUCache<string, Converted>({ max: 4, maxSize: 64 * MB });

  constructor(sources: Sources, loader: PageLoader, workers: Workers) {
    this.#sources = sources;
    this.#loader = loader;
    this.#workers = workers;
  }

  async part(
    page: string,
    resourceReference: string,
    options: { root: Root | undefined; from: number | undefined },
  ): Promise<AttachmentPart> {
    const id = resourceReference.replace(/^resource:/, '');
    const kept = options.from === undefined ? undefined : this.#unfinished.get(id);
    const converted = kept ?? (await this.#convert(page, id, options.root));
    const { resource, size, reading } = converted;

    const described = { ...resource, size, note: reading.note, content: null, next: null, pictures: [] };
    if (reading.kind === 'picture') return { ...described, pictures: [reading.picture] };
    if (reading.kind === 'unreadable') return described;
    const { text, next } = textPart(reading.markdown, options.from ?? 0);
    if (next !== null)
      this.#unfinished.set(id, converted, { size: Math.min(reading.markdown.length, 48 * MB) });
    return { ...described, content: text, next };
  }

  async #convert(page: string, id: string, root: Root | undefined): Promise<Converted> {
    const context = await this.#sources.open();
    const resourcesOf = async ({ html }: PageContent): Promise<Resource[]> =>
      (await this.#workers.renderPage(html, 'markdown')).resources;
    const find = async (seen: { content: PageContent }) =>
      (await resourcesOf(seen.content)).find((each) => each.id === id);
    const enough = async (seen: { content: PageContent }) => (await find(seen)) !== undefined;
    const { located, content } = await this.#loader.loadUnless(context, page, { root, enough });
    const resource = await find({ content });
    if (!resource) {
      const known = (await resourcesOf(content)).map((other) => `${other.id} (${other.name ?? other.kind})`);
      const next =
        known.length > 0
          ? `It has: ${known.slice(0, MOST_LISTED).join(', ')}.`
          : 'It has no pictures or files at all.';
      throw new Failure('not_found', 'The page has nothing under that resourceId.', next);
    }

    const bytes = await context.pages.resource(located, id);
    const file = {
      name: resource.name,
      mimeType: resource.mimeType ?? (resource.kind === 'image' ? 'image/*' : null),
      bytes,
    };
    return { resource, size: bytes.length, reading: await this.#workers.readDocument(file) };
  }
}
