import { sha256 } from '../../core/signing.ts';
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
      ([digest, ink]) => ({ digest, ink, hash: fingerprintOf(content) }),
    );
  indexed.set(content, indexing);
  return indexing;
}
