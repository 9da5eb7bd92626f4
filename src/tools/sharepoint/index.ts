import type { Tool } from '../../mcp/tool.ts';
import { contentTools } from './contents.ts';
import { driveTools } from './drives.ts';
import { listTools } from './lists.ts';
import { searchTools } from './search.ts';
import type { Services } from './shapes.ts';
import { siteTools } from './sites.ts';

export const sharePointTools: Tool<Services>[] = [
  ...searchTools,
  ...contentTools,
  ...driveTools,
  ...siteTools,
  ...listTools,
];
