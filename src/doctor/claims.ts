import type { Fact, Verdict } from './report.ts';

/** The assumptions about Graph that reads alone can check. Docs and bug reports cite the ids, so none may change. */
const claims = {
  'tree-expand': {
    claim: 'One request, with nested $expand and $select of links, returns the whole tree.',
    ifRefuted:
      'The server falls back on plainer queries, which are slower and can cost a request for each group. A 500 stops syncs for as long as it lasts, usually minutes.',
  },
  'top-with-expand': {
    claim: '$top beside $expand limits the notebooks, not the sections inside them.',
    ifRefuted:
      'If it is refused, the server asks without $top. If it cuts inner lists, each full one costs another request.',
  },
  'group-expand': {
    claim: "$expand works on a section group's section groups.",
    ifRefuted:
      'Each refresh costs more requests. If plain lists fail too, coverage says that groups were left out.',
  },
  'page-order': {
    claim: 'With pagelevel, pages have a level and an order, and $orderby=order and $skip follow it.',
    ifRefuted: 'Pages may be listed in the wrong order, and a section of over 100 pages only in part.',
  },
  'top-without-next-link': {
    claim: 'A list cut by $top has no nextLink.',
    ifRefuted: 'Nothing changes: a link is followed when one comes.',
  },
  'section-stamp': {
    claim: "A section's lastModifiedDateTime is at least that of its newest page.",
    ifRefuted:
      'Edits made in OneNote reach search and reads only after a sweep, about daily. MIRROR_READ_ENABLED=false makes every read live, at the price of full-text search.',
  },
  'page-stamp': {
    claim: 'Writing on a page moves its lastModifiedDateTime past its createdDateTime.',
    ifRefuted:
      "The mirror finds an edit by reading the section's pages again, which is slower and costs requests. Dates of older edits are too early.",
  },
  'link-guids': {
    claim: 'The links of sections and pages hold the GUIDs that pasted links have.',
    ifRefuted: 'A pasted link is matched by its names, so it fails after a rename or where titles repeat.',
  },
  'ink-multipart': {
    claim: 'includeInkML with includeIDs gives one multipart reply: HTML with element ids, and InkML.',
    ifRefuted: 'Without InkML, handwriting is not shown. Without ids, edit_page and set_todo cannot work.',
  },
  'content-stable': {
    claim: 'Two reads of an unchanged page give the same content.',
    ifRefuted:
      'Each read looks like an edit: the mirror spends more requests, and a long page may not continue at its cursor.',
  },
  'ink-whole': {
    claim: "The ink parser reads every stroke of this account's InkML.",
    ifRefuted: 'Pictures of handwriting lack strokes, and their note says so.',
  },
  'resource-urls': {
    claim: 'A picture or file can be fetched at an address rebuilt from its id.',
    ifRefuted: 'get_attachment fails, and pages with attachments cannot be deleted or moved.',
  },
  'clock-skew': {
    claim: "This machine's clock is within 30 seconds of Microsoft's.",
    ifRefuted: "The mirror corrects for it, but the times in results are off. Set this machine's clock.",
  },
  'sharepoint-search': {
    claim: 'Microsoft Search lists documents, newest first, with the ids to open them by.',
    ifRefuted:
      'search_files, list_recent_files and list_shared_with_me fail or miss files. Browse drives, or use search_drive_items.',
  },
  'sharepoint-download': {
    claim: 'A file comes as a 200, or as a 302 to an address that needs no token.',
    ifRefuted: 'read_document and download_file fail. Listings and lists still work.',
  },
  'section-file-download': {
    claim: "A section's file can be found in its notebook's folder and downloaded.",
    ifRefuted:
      'The mirror fills such sections through the OneNote API, which takes hours for a large account.',
  },
  'section-file-parse': {
    claim: 'Every page of a downloaded section file can be read.',
    ifRefuted:
      "What cannot be read comes through the OneNote API, without OneNote's reading of handwriting and pictures.",
  },
  'section-file-ids': {
    claim: "A page's Graph id follows from the id of its object space in the file.",
    ifRefuted:
      'Pages are searchable just as soon, but each section costs a listing before its pages are changed or read live.',
  },
  'section-file-text': {
    claim: "A page's text in the file agrees with the text that Graph gives.",
    ifRefuted:
      'Search and reads from the mirror may miss text. Set MIRROR_SECTION_FILES=false, and report it.',
  },
};

export type Verdicts = Partial<Record<keyof typeof claims, Verdict>>;

/** Every fact, always in the same order. */
export function factsFrom(verdicts: Verdicts): Fact[] {
  return Object.entries(claims).map(([id, { claim, ifRefuted }]) => {
    const verdict = verdicts[id as keyof Verdicts] ?? {
      status: 'untestable',
      evidence: 'A check failed first.',
    };
    return { id, claim, ...verdict, consequence: verdict.status === 'refuted' ? ifRefuted : null };
  });
}
