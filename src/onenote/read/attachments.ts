import { LRUCache } from 'lru-cache';
import { Failure } from '../../core/failure.ts';
import type { DocumentPosition, DocumentRequest } from '../../documents/excerpt/request.ts';
import type { PageContent, Root } from '../../model/model.ts';
import type { Resource } from '../../page/render.ts';
import type { DocumentPart, DocumentSource } from '../../workers/documents.ts';
import type { Workers } from '../../workers/workers.ts';
import type { PageLoader } from './page-loader.ts';
import type { Sources } from '../sources/sources.ts';

const MOST_LISTED = 30;

interface Attachment {
  resource: Resource;
  source: DocumentSource;
}

/** A search hit names an attachment by its id in the section file, even once the page has been read from Graph. */
const attachmentsInFile = ({ fromFile }: PageContent): Resource[] =>
  fromFile?.attachments.map((attachment) => ({ ...attachment, kind: 'file' })) ?? [];

/** A page's pictures and files, in a form that a model can read. */
export class Attachments {
  readonly #sources: Sources;
  readonly #loader: PageLoader;
  readonly #workers: Workers;
  /** So that a later part need not find the page again. */
  readonly #found = new LRUCache<string, Attachment>({ max: 32 });

  constructor(sources: Sources, loader: PageLoader, workers: Workers) {
    this.#sources = sources;
    this.#loader = loader;
    this.#workers = workers;
  }

  async part(
    page: string,
    resourceReference: string,
    options: { root: Root | undefined; request: DocumentRequest; position: DocumentPosition | undefined },
  ): Promise<Resource & DocumentPart> {
    const { root, request, position } = options;
    const id = resourceReference.replace(/^resource:/, '');
    const { resource, source } = (position && this.#found.get(id)) ?? (await this.#find(page, id, root));
    this.#found.set(id, { resource, source });
    return { ...resource, ...(await this.#workers.documents.part(source, request, position)) };
  }

  async #find(page: string, id: string, root: Root | undefined): Promise<Attachment> {
    const context = await this.#sources.open();
    const resourcesOf = async ({ html }: PageContent): Promise<Resource[]> =>
      (await this.#workers.renderPage(html, 'markdown')).resources;
    const find = async (seen: { content: PageContent }) =>
      [...(await resourcesOf(seen.content)), ...attachmentsInFile(seen.content)].find(
        (each) => each.id === id,
      );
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

    const download = async () => ({
      name: resource.name,
      mimeType: resource.mimeType ?? (resource.kind === 'image' ? 'image/*' : null),
      bytes: await (await this.#sources.open()).pages.resource(located, id),
    });
    // A resource never changes under its id.
    return { resource, source: { key: `resource ${id}`, size: null, download } };
  }
}
