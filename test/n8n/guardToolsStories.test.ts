import { mcpServer } from '../../demo/stories/mcpServer';
import { orderAgent } from '../../demo/stories/orderAgent';
import { protectWatchEnforce } from '../../demo/stories/protectWatchEnforce';
import { supportChat } from '../../demo/stories/supportChat';
import { testStory } from './playStory';

testStory(orderAgent);
testStory(supportChat);
testStory(mcpServer);
testStory(protectWatchEnforce);
