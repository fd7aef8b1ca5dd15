import { approvalInbox } from '../../../demo/stories/approvalInbox';
import { testStory } from '../playStory';

testStory(approvalInbox);
