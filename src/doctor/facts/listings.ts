import { isFailure } from '../../core/failure.ts';
import { pathOf } from '../../graph/ids.ts';
import { Reads } from '../../graph/reads.ts';
import { batchOf } from '../../graph/replies.ts';
import { PageRow } from '../../graph/onenote/rows.ts';
import { SAME_STAMP } from '../../mirror/index.ts';
import { stampOf } from '../../model/model.ts';
import type { Verdicts } from '../claims.ts';
import type { Verdict } from '../report.ts';
import type { Listing, Samples } from '../samples.ts';
import { afterFailure, attempt, judged, probe, untestable } from '../verdicts.ts';
import type { WatchedGate } from '../watched-gate.ts';

const Pages = batchOf(PageRow);

/** In some accounts, pages' modified times stopped changing at a certain date. So only recent pages are evidence. */
const NEWEST_PAGES = 10;
/** Fewer than this may all have been made in one go, by a web clipper or an app. */
const ENOUGH_UNMOVED = 5;

const noPage = untestable('No page was found in the sections changed last.');

/** `treeReadAt` is on Graph's clock. It sends at most two requests. */
export async function listingFacts(
  gate: WatchedGate,
  { found, failures }: Samples<Listing>,
  treeReadAt: number,
): Promise<Verdicts> {
  const listings = found.filter(({ pages }) => pages.length > 0);
  const [longest] = listings.toSorted((a, b) => b.pages.length - a.pages.length);
  const [failure] = found.length === 0 ? failures : [];
  return {
    ...(longest && longest.pages.length > 1
      ? await pagingFacts(new Reads(gate, undefined), longest)
      : withoutPaging(failure && afterFailure(failure))),
    'section-stamp': longest ? sectionStampsLead(listings, treeReadAt) : noPage,
    'page-stamp': longest ? pageStampsMove(listings) : noPage,
    'link-guids': longest ? linksHoldGuids(listings) : noPage,
  };
}

function withoutPaging(refusal: Verdict | undefined): Verdicts {
  const tooShort = untestable('It takes a recently changed section with two pages.');
  return { 'page-order': refusal ?? tooShort, 'top-without-next-link': tooShort };
}

async function pagingFacts(reads: Reads, { section, pages }: Listing): Promise<Verdicts> {
  const first = `${pathOf('section', section)}/pages?pagelevel=true&$orderby=order&$top=1`;
  const cut = await attempt(reads.get(first, Pages));
  const link = !isFailure(cut) && cut['@odata.nextLink'];
  return {
    'top-without-next-link': isFailure(cut)
      ? afterFailure(cut)
      : judged(!link, `$top=1 on ${pages.length} pages came with ${link ? 'a' : 'no'} link.`),
    'page-order': await probe(async () => {
      const orders = pages.flatMap(({ order, level }) => (order === null || level === null ? [] : order));
      if (orders.length < pages.length) return judged(false, 'Some pages have no level or no order.');
      if (orders.some((order, at) => order <= (orders[at - 1] ?? -Infinity))) {
        return judged(false, 'The orders do not rise from one page to the next.');
      }
      const { value } = await reads.get(`${first}&$skip=1`, Pages);
      const isSecond = value[0]?.id === pages[1]?.id;
      const skipped = `$skip=1 ${isSecond ? 'gave' : 'did not give'} the second`;
      return judged(isSecond, `${pages.length} pages came in order, and ${skipped}.`);
    }),
  };
}

function sectionStampsLead(listings: Listing[], treeReadAt: number): Verdict {
  // A page that changed after the tree was read is rightly newer than its section.
  const trails = ({ section, pages }: Listing) =>
    pages.map(stampOf).some((stamp) => stamp > stampOf(section) + SAME_STAMP && stamp < treeReadAt);
  const trailing = listings.filter(trails).length;
  return judged(trailing === 0, `Sections older than a page of theirs: ${trailing} of ${listings.length}.`);
}

function pageStampsMove(listings: Listing[]): Verdict {
  const newest = listings
    .flatMap(({ pages }) => pages)
    .map((page) => ({ created: Date.parse(page.createdDateTime ?? ''), changed: stampOf(page) }))
    .filter(({ created }) => !Number.isNaN(created))
    .toSorted((a, b) => b.created - a.created)
    .slice(0, NEWEST_PAGES);
  const moved = newest.filter(({ created, changed }) => changed > created + SAME_STAMP).length;
  const evidence = `Newest pages whose stamp has moved: ${moved} of ${newest.length}.`;
  if (moved > 0 || newest.length >= ENOUGH_UNMOVED) return judged(moved > 0, evidence);
  return untestable(`${evidence} That is too few to tell.`);
}

function linksHoldGuids(listings: Listing[]): Verdict {
  const sections = listings.map(({ section }) => section);
  const pages = listings.flatMap((listing) => listing.pages);
  const share = (items: { linkGuid: string | null }[]) =>
    `${items.filter(({ linkGuid }) => linkGuid).length} of ${items.length}`;
  return judged(
    [...sections, ...pages].every(({ linkGuid }) => linkGuid),
    `Sections with one: ${share(sections)}. Pages: ${share(pages)}.`,
  );
}
