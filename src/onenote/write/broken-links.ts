import { bestEffort, type Log } from '../../core/log.ts';
import { counted, joinNotes } from '../../core/notes.ts';
import { pagesLinkingTo } from '../query/backlinks.ts';
import { pathOf } from '../rows.ts';
import type { LocatedTarget } from './targets.ts';

const MOST_NAMED = 20;

/** A page with a link to the one that is moved. */
export interface BrokenLink {
  pageId: string;
  path: string;
}

/** The pages whose links a move of `target` breaks. They come from the mirror's index, at no request. */
export async function linksBrokenBy(
  { context: { mirror }, located }: LocatedTarget,
  log: Log,
): Promise<{ brokenLinks: BrokenLink[]; note: string | null }> {
  const isGuidKnown = (guid: string) => Boolean(mirror?.pagesWithLinkGuid(guid).length);
  const finding = mirror?.query(undefined, 'contents', (scope) => {
    const linking = [...pagesLinkingTo(scope, { ...located, isGuidKnown })]
      .map((key) => scope.locate(key))
      .filter(({ page }) => page.id !== located.page.id);
    const brokenLinks = linking
      .slice(0, MOST_NAMED)
      .map((each) => ({ pageId: each.page.id, path: pathOf(each) }));
    const paths = brokenLinks.map(({ path }) => `"${path}"`).join(', ');
    const note = joinNotes(
      linking.length > 0 && `That breaks links on ${counted(linking.length, 'page')}: ${paths}.`,
      scope.coverage.pagesIndexed < scope.coverage.pagesKnown &&
        'Pages that the mirror has not read may link to it too.',
    );
    return { brokenLinks, note };
  });
  const found = finding && (await bestEffort(finding, log));
  return found ?? { brokenLinks: [], note: 'Without the mirror, it is not known which pages link to it.' };
}
