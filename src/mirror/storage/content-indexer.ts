import { sha256 } from '../../core/signing.ts';
import { extraPictureTexts, recognisedInk } from '../../model/file-reading.ts';
import { fingerprintOf } from '../../model/fingerprint.ts';
import type { PageContent } from '../../model/model.ts';
import type { IndexedContent } from '../../search/page-index.ts';
import type { Workers } from '../../workers/workers.ts';

export type HashedContent = IndexedContent & { hash: string };

/** What the page records of format 1 hold in place of a fingerprint. */
export const format1Hash = ({ html, inkml }: PageContent): string =>
  sha256(sha256(html) + sha256(inkml ?? ''));

const indexed = new WeakMap<PageContent, Promise<HashedContent>>();

/** What is searched in a page. It is worked out once, though it is needed before the commit and again after. */
export function indexContent(workers: Workers, content: PageContent): Promise<HashedContent> {
  const indexing =
    indexed.get(content) ??
    Promise.all([workers.digestPage(content.html), workers.summarizeInk(content.inkml)]).then(
      ([digest, ink]) => ({ ...withFileReading({ digest, ink }, content), hash: fingerprintOf(content) }),
    );
  indexed.set(content, indexing);
  return indexing;
}

/** An attachment that the file had is searched under the file's id, whose text is known at no request. */
function withFileReading({ digest, ink }: IndexedContent, content: PageContent): IndexedContent {
  const { fromFile, origin, html } = content;
  if (!fromFile) return { digest, ink };
  // Once Graph's id for an attachment is known, a namesake under another id has replaced it.
  const aliased = new Set(Object.values(fromFile.aliases));
  const attachments = digest.attachments.map((attachment) => {
    const [namesake, ...others] = fromFile.attachments.filter(
      ({ id, name }) => name === attachment.name && !aliased.has(id),
    );
    const id = fromFile.aliases[attachment.id ?? ''] ?? (others.length === 0 ? namesake?.id : undefined);
    return origin === 'file' || !id ? attachment : { ...attachment, id };
  });
  const pictureTexts = html.includes('<img') ? extraPictureTexts(content, digest.pictureText) : [];
  return {
    digest: {
      ...digest,
      attachments,
      pictureText: [digest.pictureText, ...pictureTexts].filter(Boolean).join('\n'),
    },
    ink: ink && { ...ink, words: recognisedInk(content, ink).words },
  };
}
