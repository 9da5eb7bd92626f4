import { z } from 'zod';
import { counted } from '../../core/notes.ts';
import { PrintingClient, heading, show } from './printing-client.ts';
import { startFileServer, type DemoServer } from './demo-server.ts';

const HANDWRITTEN = 'Work/Field notes/Site visit';
const ANNOTATED = 'Work/Footbridge/Calculations/Lifting plan';
const MISSPELT = 'Work/Footbridge/Meetings/Design review';
const TODO = 'Order the swing bearing';

/** No model takes part in the tour, so this stands in for what one reads in the picture. */
const TRANSCRIPT = `East pier, low tide
- Bedrock at 12 m, deeper than we thought
- Terns nest here from April to July, so no piling in spring!
- Ask Kenji about crane access
Sketch of the bridge: swings open in 4 min; pivot bearing`;

/** Resolves to where the picture went. */
type SavePicture = (name: string, image: { mimeType: string; data: string }) => Promise<string>;

const text = z.string();
const rows = <Shape extends z.ZodRawShape>(shape: Shape) => z.object({ items: z.array(z.object(shape)) });

export async function tour(running: DemoServer, savePicture: SavePicture): Promise<void> {
  await using onenote = await PrintingClient.connect(running, 'main');
  await using sharePoint = await PrintingClient.connect(running, 'sharepoint');

  await fillMirror(running);
  const forMirror = running.microsoft.requests.length;
  await browse(onenote);
  await readHandwriting(onenote, savePicture);
  await seeAnnotations(onenote, savePicture);
  await search(onenote);
  await tickTodo(onenote);
  await fixSentence(onenote);
  await readSharePoint(sharePoint);
  await tellCost(onenote, running, forMirror);
  await readFromDisk();
}

async function readFromDisk(): Promise<void> {
  heading(
    "With no account: the same notebooks as .one files, which hold OneNote's reading of the handwriting",
  );
  await using onDisk = await startFileServer();
  await using client = await PrintingClient.connect(onDisk, 'main');
  await showHits(client, 'bedrock');
}

async function fillMirror({ server }: DemoServer): Promise<void> {
  heading('Copy the notebooks into the mirror, since Microsoft has no search');
  const report = await server.app.onenote.sync?.run('due');
  if (report)
    show(`${counted(report.pagesUpdated, 'page')} in ${counted(report.sectionsVisited, 'section')}`);
}

async function browse(client: PrintingClient): Promise<void> {
  heading('Browse');
  const notebooks = await client.call('list_notebooks', {}, rows({ displayName: text }));
  show(notebooks.items.map(({ displayName }) => displayName).join(', '));
  const args = { containerId: 'Work', recursive: true };
  const { items } = await client.call('list_sections', args, rows({ type: text, path: text }));
  show(...items.filter(({ type }) => type === 'section').map(({ path }) => path));
}

async function readHandwriting(client: PrintingClient, savePicture: SavePicture): Promise<void> {
  heading('Read handwriting');
  const Page = z.object({ content: text, ink: z.object({ version: text, strokes: z.int() }) });
  const { content, ink, images } = await client.call('get_page_content', { pageId: HANDWRITTEN }, Page);
  show(content);
  for (const [index, image] of images.entries()) {
    const file = await savePicture(`handwriting${index > 0 ? `-${index + 1}` : ''}`, image);
    show(`${counted(ink.strokes, 'stroke')}, drawn for Claude to read.`, `Saved ${file}`);
  }

  heading('Make it searchable (a prepared transcript stands in for what Claude would read)');
  const args = { pageId: HANDWRITTEN, inkVersion: ink.version, text: TRANSCRIPT };
  await client.call('save_transcript', args, z.object({}));
  await showHits(client, 'terns');
}

async function seeAnnotations(client: PrintingClient, savePicture: SavePicture): Promise<void> {
  heading('See what the pen marks');
  const { images } = await client.call('get_page_content', { pageId: ANNOTATED }, z.object({}));
  for (const image of images) {
    show(
      'The ink, over the words and the slide that it marks.',
      `Saved ${await savePicture('annotated-page', image)}`,
    );
  }
}

async function search(client: PrintingClient): Promise<void> {
  heading('Search every notebook, with a typo');
  await showHits(client, 'safron');
}

async function showHits(client: PrintingClient, query: string): Promise<void> {
  const Hits = rows({ title: text, snippet: text, matchedIn: z.array(text) }).extend({
    note: text.nullable(),
  });
  const { items, note } = await client.call('search_pages', { query }, Hits);
  for (const { title, matchedIn, snippet } of items) show(`${title} (${matchedIn.join(', ')}): ${snippet}`);
  if (note) show(note);
}

const checkBox = (todo: { text: string; done: boolean }): string => `[${todo.done ? 'x' : ' '}] ${todo.text}`;

async function tickTodo(client: PrintingClient): Promise<void> {
  heading('List every open to-do, and tick one');
  const todo = { text, done: z.boolean() };
  const { items } = await client.call('list_todos', {}, rows({ ...todo, path: text }));
  const width = Math.max(...items.map((item) => checkBox(item).length));
  show(...items.map((item) => `${checkBox(item).padEnd(width)}  ${item.path}`));
  const pageId = items.find((item) => item.text === TODO)?.path;
  show(checkBox(await client.call('set_todo', { pageId, text: TODO, done: true }, z.object(todo))));
}

async function fixSentence(client: PrintingClient): Promise<void> {
  heading('Fix one word, and leave the rest as it was');
  const edits = [{ action: 'replace', find: 'recieve', markdown: 'receive' }];
  const Edited = z.object({ edits: z.array(z.object({ before: text, after: text })) });
  const edited = await client.call('edit_page', { pageId: MISSPELT, edits }, Edited);
  for (const { before, after } of edited.edits) show(`- ${before}`, `+ ${after}`);
}

async function readSharePoint(client: PrintingClient): Promise<void> {
  heading('Search SharePoint, and read a spreadsheet as Markdown');
  const Files = rows({ id: text, driveId: text, name: text, snippet: text });
  const { items } = await client.call('sharepoint__search_files', { query: 'steel' }, Files);
  for (const { name, snippet } of items) show(`${name}: ${snippet}`);
  const file = items.find(({ name }) => name.endsWith('.xlsx'));
  const args = { driveId: file?.driveId, itemId: file?.id };
  show((await client.call('sharepoint__read_document', args, z.object({ content: text }))).content);
}

async function tellCost(client: PrintingClient, { microsoft }: DemoServer, forMirror: number): Promise<void> {
  heading('What it all cost');
  const Status = z.object({ requests: z.object({ leftThisHour: z.int(), perHour: z.int() }) });
  const { requests } = await client.call('get_status', {}, Status);
  show(`${requests.leftThisHour} of this hour's ${requests.perHour} OneNote requests are left.`);
  const toOneNote = microsoft.requests.length;
  const toSharePoint = microsoft.requestsTo('sharepoint').length;
  show(
    `Microsoft counted ${toOneNote} to OneNote, ${forMirror} of them to fill the mirror, and ${toSharePoint} to SharePoint.`,
  );
}
