import type { SharePointClient } from '../graph/sharepoint/client.ts';
import type { Workers } from '../workers/workers.ts';
import { Contents } from './contents.ts';
import { Drives } from './drives.ts';
import { Lists } from './lists.ts';
import type { Account } from './lookups.ts';
import { Search } from './search.ts';
import { Sites } from './sites.ts';

/** SharePoint and OneDrive, always read live, through a client that cannot write. */
export class SharePoint {
  readonly sites: Sites;
  readonly drives: Drives;
  readonly lists: Lists;
  readonly search: Search;
  readonly contents: Contents;

  constructor({
    client,
    tokens,
    workers,
  }: {
    client: SharePointClient;
    tokens: Account;
    workers: Pick<Workers, 'documents'>;
  }) {
    this.sites = new Sites(client, tokens);
    this.drives = new Drives(client);
    this.lists = new Lists(client, this.sites);
    this.search = new Search(client, tokens);
    this.contents = new Contents(client, workers.documents);
  }
}
