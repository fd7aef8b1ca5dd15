import { auditReport } from '../../demo/stories/auditReport';
import { reconciliation } from '../../demo/stories/reconciliation';
import { replyCheck } from '../../demo/stories/replyCheck';
import { stopSwitch } from '../../demo/stories/console';
import { testStory } from './playStory';

testStory(replyCheck);
testStory(reconciliation);
testStory(stopSwitch);
testStory(auditReport);
