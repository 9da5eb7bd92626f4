import { unescape } from 'node:querystring';
import { Failure, isFailure } from '../../core/failure.ts';
import type { FilePart } from '../../graph/onenote/writer.ts';
import type { Root } from '../../model/model.ts';
import type { LocatedPage } from '../../model/places.ts';
import type { Resource } from '../../page/model.ts';
import { copyPartName } from '../../page/patch.ts';
import type { ReadContext } from '../sources/sources.ts';
import type { WriteDependencies } from './dependencies.ts';

export type BytesOf = (resource: Resource) => Promise<Uint8Array>;

/** The pictures and files that a write names as `resource:ID`. */
export interface ShownFiles {
  /** Those that a read on this instance has shown, or that the mirror's index knows. */
  shown: Resource[];
  /** `root` is the one to ask for a picture that is in no known section. */
  bytesIn(this: void, root: Root): BytesOf;
}

/** Costs no request until bytes are asked for. */
export async function findShownFiles(
  { loader, workers }: WriteDependencies,
  context: ReadContext,
  written: object,
): Promise<ShownFiles> {
  const ids =
    JSON.stringify(written)
      .match(/(?<=resource:)[\w!.%-]+/g)
      ?.map((id) => unescape(id)) ?? [];
  const sources = new Map<string, { resource: Resource; located: LocatedPage | undefined }>();
  for (const { located, content } of ids.length > 0 ? loader.recentPages() : []) {
    for (const resource of (await workers.renderPage(content.html, 'markdown')).resources)
      if (ids.includes(resource.id)) sources.set(resource.id, { resource, located });
  }
  const { mirror, pages, reader } = context;
  const indexed = ids.some((id) => !sources.has(id))
    ? await mirror?.query(undefined, 'contents', ({ index }) => index.lists.attachments())
    : [];
  for (const { resourceId: id, name, mimeType, pageId } of indexed ?? [])
    if (id && ids.includes(id))
      sources.set(id, { resource: { id, kind: 'file', name, mimeType }, located: mirror?.page(pageId) });

  const fetch = async (id: string, otherwise: Root): Promise<Uint8Array> => {
    const located = sources.get(id)?.located;
    if (located) return pages.resource(located, id);
    // A resource's id ends in its section's.
    const section = mirror?.directory.sections.find((each) => id.endsWith(each.id.slice(1)));
    return (await reader.resource({ root: section?.root ?? otherwise, id })).bytes;
  };
  return {
    shown: [...sources.values()].map(({ resource }) => resource),
    bytesIn:
      (root) =>
      ({ id }) =>
        fetch(id, root),
  };
}

/** The parts of a request for a plan's `copies`. */
export function partsFor(copies: Resource[], bytesOf: BytesOf): Promise<FilePart[]> {
  return Promise.all(
    copies.map(async (resource, index) => {
      const bytes = await bytesOf(resource).catch((error: unknown) => {
        throw isFailure(error, 'not_found', 'bad_input') ? missing(resource, error) : error;
      });
      return {
        name: copyPartName(index),
        mimeType: resource.mimeType ?? (await sniffedType(resource, bytes)),
        bytes,
      };
    }),
  );
}

async function sniffedType({ id, kind }: Resource, bytes: Uint8Array): Promise<string> {
  const { fileTypeFromBuffer } = await import('file-type');
  const type = (await fileTypeFromBuffer(bytes))?.mime ?? 'application/octet-stream';
  if (kind === 'file' || type.startsWith('image/')) return type;
  throw new Failure(
    'bad_input',
    `Nothing was written: resource:${id} is not a picture.`,
    'Write a file as [attachment: NAME](resource:ID).',
  );
}

const missing = ({ id }: Resource, cause: unknown): Failure =>
  new Failure(
    'not_found',
    `Nothing was written: OneNote has no picture or file resource:${id}.`,
    'Read the page that shows it with get_page_content, and copy its address from there.',
    { cause },
  );
