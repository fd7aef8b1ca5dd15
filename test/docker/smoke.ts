// Usage: smoke.ts URL paid|duplicate. The GitHub Actions job runs this against the real containers.
import { runFirstTemplate } from './firstTemplate';

void runFirstTemplate(process.argv[2], process.argv[3] as 'paid' | 'duplicate');
