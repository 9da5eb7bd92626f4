import { DAY, type Clock } from '../../core/clock.ts';
import type { Drive } from './drive.ts';
import { excelFile, wordFile, type Block } from './office-files.ts';
import { Tenant, type Site } from './tenant.ts';

type DaysAgo = (days: number) => number;

const [ROBIN, INES, KENJI] = ['Robin Vale', 'Inês Duarte', 'Kenji Mori'];

function saveWordFile(drive: Drive, path: string, blocks: Block[], by: string, at: number) {
  const words = blocks.flat(2).map((block) => (typeof block === 'string' ? block : block.heading));
  return drive.save(path, wordFile(blocks), { by, at, words: words.join(' ') });
}

function fillLibrary(library: Drive, ago: DaysAgo): void {
  const aims: Block[] = [
    { heading: 'Harbour footbridge: project brief' },
    'A 140 m footbridge will link the ferry terminal with the old town. It must swing open for fishing boats in under four minutes.',
  ];
  const milestones: Block[] = [
    { heading: 'Milestones' },
    [
      ['Milestone', 'Owner', 'Due'],
      ['Seabed survey', KENJI, 'February'],
      ['Planning consent', INES, 'May'],
      ['Deck lifted into place', ROBIN, 'October'],
    ],
  ];
  const decision: Block[] = [
    { heading: 'Decision' },
    'Weathering steel costs 6% more than painted steel & needs no repainting, so the budget assumes it.',
  ];
  saveWordFile(library, 'Project brief.docx', aims, INES, ago(40));
  saveWordFile(library, 'Project brief.docx', [...aims, ...milestones], KENJI, ago(12));
  saveWordFile(library, 'Project brief.docx', [...aims, ...milestones, ...decision], INES, ago(1));

  const budget = excelFile({
    Costs: [
      ['Item', 'Supplier', 'Ordered', 'Amount'],
      ['Seabed survey', "O'Neill Marine", new Date('2026-02-09'), 48_000],
      ['Swing bearing', null, null, 215_000],
      ['Steel deck', 'Nordverk', new Date('2026-06-15'), 1_260_000],
    ],
    Funding: [
      ['Source', 'Amount'],
      ['City council', 1_100_000],
      ['Harbour trust', 500_000],
    ],
  });
  library.save('Finance/Budget.xlsx', budget, {
    by: ROBIN,
    at: ago(3),
    words: 'Costs and funding: survey, swing bearing, steel deck',
  });
  library.save(
    "Finance/Quote #2 + 10% (O'Neill).txt",
    'A second borehole adds 10% to the survey: 52,800 in all.\n',
    { by: ROBIN, at: ago(20) },
  );
  library.save(
    'Surveys/Tides.csv',
    'Date,High water (m),Low water (m)\n2026-02-09,4.1,0.6\n2026-02-10,4.3,0.4\n',
    { by: KENJI, at: ago(30) },
  );
  library.save('Surveys/地盤調査メモ.md', '# 地盤調査\n\n東側の橋台は深さ 12 m で岩盤に達する。\n', {
    by: KENJI,
    at: ago(28),
  });
}

function addLists(site: Site): void {
  site.addList('Access Requests', { hidden: true });
  site.addList('Risks', {
    description: 'What could delay the opening, and what it would cost.',
    columns: [
      { name: 'Title', displayName: 'Risk', facet: 'text', required: true, indexed: true },
      { name: 'Status', facet: 'choice', choices: ['Open', 'Watching', 'Closed'] },
      { name: 'Cost', facet: 'currency' },
      { name: 'Review_x0020_date', displayName: 'Review date', facet: 'dateTime' },
      { name: 'Owner', facet: 'personOrGroup' },
      { name: 'Evidence' },
      { name: '_UIVersion', facet: 'number', hidden: true },
    ],
    rows: [
      ['Bearing arrives late', 'Open', 90_000, '2027-01-15'],
      ['Terns nest on the east pier', 'Watching', 25_000, '2027-04-01'],
      ["O'Neill's barge is double-booked", 'Open', 12_000, '2027-01-08'],
      ['Uncharted cable in the channel', 'Closed', 0, '2026-03-02'],
      ['Steel price rises', 'Open', 140_000, '2027-02-01'],
    ].map(([Title, Status, Cost, day], index) => ({
      Title,
      Status,
      Cost,
      Review_x0020_date: `${day}T00:00:00Z`,
      OwnerLookupId: String(11 + (index % 3)),
    })),
  });
}

function addSites(tenant: Tenant, ago: DaysAgo): void {
  const intranet = tenant.addSite('', 'Contoso').addLibrary('Documents', 'Shared Documents');
  intranet.save('Travel policy.txt', 'Take the train for journeys under five hours.\n', { at: ago(200) });

  const site = tenant.addSite('/sites/Footbridge', 'Harbour Footbridge');
  site.description = 'Design and construction of the swing bridge across the inner harbour.';
  site.followed = true;
  const library = site.addLibrary('Documents', 'Shared Documents');
  fillLibrary(library, ago);
  addLists(site);

  const assets = site.addLibrary('Site Assets', 'SiteAssets');
  assets.add('Footbridge Notebook', 'package', ago(60));
  assets.save('Footbridge Notebook/Site meetings.one', new Uint8Array(1024), { by: INES, at: ago(6) });

  const drawings = tenant.addSite('/sites/Footbridge/Design', 'Footbridge Design').addLibrary('Drawings');
  drawings.save(
    'Drawing register.csv',
    'Number,Title,Revision\nA-101,General arrangement,C\nS-204,Pivot pier,B\n',
    { by: KENJI, at: ago(8) },
  );
  tenant.myDrive.addShortcut('Footbridge finance', library.add('Finance', 'folder'));
}

/** An engineer's OneDrive, a colleague's, and on a work account the sites of their bridge project. All invented. */
export function sampleTenant(clock: Clock, personal: boolean): Tenant {
  const ago = (days: number) => clock.now() - days * DAY;
  const tenant = new Tenant(clock, personal, ROBIN);
  tenant.myDrive.save(
    'Notes/Site visit.md',
    '# Site visit\n\n- Photograph the east pier at low tide\n- Ask about crane access\n',
    { at: ago(2) },
  );

  const speech: Block[] = [
    { heading: 'Opening speech' },
    'For a century the way across this harbour has been the way around it.',
  ];
  const draft = saveWordFile(tenant.addOneDrive(INES), 'Drafts/Opening speech.docx', speech, INES, ago(5));
  draft.sharedWith.push('me');

  if (personal) tenant.myDrive.addShortcut(draft.name, draft);
  else addSites(tenant, ago);
  return tenant;
}
