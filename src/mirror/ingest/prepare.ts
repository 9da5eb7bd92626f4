import type { PageContent } from '../../model/model.ts';
import type { Dependencies } from '../dependencies.ts';
import { indexContent } from '../storage/content-indexer.ts';

/** A page's content, ready to be stored. */
export interface Fetched {
  content: PageContent;
  hash: string;
  inkVersion: string | null;
  inkShape: string | undefined;
}

/** Fails if the content cannot be indexed, so that such a page counts as failing instead of as searched. */
export async function prepare(
  { workers, replica, transcripts }: Dependencies,
  key: string,
  content: PageContent,
): Promise<Fetched> {
  const { ink, hash } = await indexContent(workers, content);
  const former = replica.state.get('page', key)?.copy;
  // After a move in OneNote, only the former ink ties the page to its transcript.
  if (former?.inkVersion && former.inkVersion !== ink?.version) {
    // A file and Graph may place the same strokes a little differently.
    const isSameInk = former.origin !== content.origin && former.inkShape === ink?.shape;
    const versions = { version: former.inkVersion, format1Version: former.inkVersion };
    const page = replica.status.pages.get(key);
    // The index looks a transcript up by the page's key, and tools by the id that they show.
    for (const id of new Set([key, page ? replica.status.idOf(page) : key]))
      await transcripts.carryOver(key, versions, id, isSameInk ? ink?.version : undefined);
    await replica.catchUp();
  }
  return { content, hash, inkVersion: ink?.version ?? null, inkShape: ink?.shape };
}
