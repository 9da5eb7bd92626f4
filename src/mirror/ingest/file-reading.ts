import type { PageContent } from '../../model/model.ts';
import type { Workers } from '../../workers/workers.ts';
import type { Dependencies } from '../dependencies.ts';
import { indexContent } from '../storage/content-indexer.ts';

/** A page's letters, digits and ticked to-dos. Graph and the parser space and punctuate one page differently. */
export async function comparableTextOf(workers: Workers, content: PageContent): Promise<string> {
  const { text, todos } = (await indexContent(workers, content)).digest;
  const letters = text.normalize('NFC').replace(/[^\p{L}\p{N}]/gu, '');
  return `${letters} ${todos.map(({ done }) => done).join()}`;
}

/** Graph's content for a page, with what its section file has added to the stored copy. */
export async function withStoredFileReading(
  { replica, workers }: Dependencies,
  key: string,
  content: PageContent,
): Promise<PageContent> {
  const page = replica.status.pages.get(key);
  const former =
    !content.fromFile && replica.state.get('page', key)?.file && (await replica.readContent(key));
  if (!former || !former.fromFile) return content;
  if (former.origin !== 'file') return { ...content, fromFile: former.fromFile };
  return (await combine(workers, content, former, page?.state !== 'stale')).content;
}

/**
 * Graph's content with what only the file has. If both show the same state of the page, their pictures and files are
 * the same too, and Graph's ids become aliases of the file's.
 */
export async function combine(
  workers: Workers,
  ofGraph: PageContent,
  ofFile: PageContent,
  mayBeSame: boolean,
): Promise<{ content: PageContent; isSame: boolean }> {
  const describe = async (content: PageContent) => ({
    text: await comparableTextOf(workers, content),
    resources: /<(img|object)\b/.test(content.html)
      ? (await workers.renderPage(content.html, 'text')).resources
      : [],
  });
  const [graph, file] = await Promise.all([describe(ofGraph), describe(ofFile)]);
  const isSame =
    mayBeSame &&
    graph.text === file.text &&
    graph.resources.length === file.resources.length &&
    graph.resources.every(
      ({ kind, name }, index) => kind === file.resources[index]?.kind && name === file.resources[index].name,
    );
  const aliases = isSame
    ? Object.fromEntries(graph.resources.map(({ id }, index) => [id, file.resources[index]!.id]))
    : {};
  const fromFile = {
    ...ofFile.fromFile!,
    aliases: { ...ofGraph.fromFile?.aliases, ...aliases },
    warnings: [],
  };
  return { content: { html: ofGraph.html, inkml: ofGraph.inkml, fromFile }, isSame };
}
