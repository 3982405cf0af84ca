package catalog

import (
	"fmt"
	"maps"
	"slices"

	"laltweb/internal/analysis/preview"
	"laltweb/internal/chat"
	"laltweb/internal/dataset"
)

// addChatTemplates takes the config file's [chat_templates.NAME] tables.
func (o *Options) addChatTemplates(tables map[string]chat.Family) error {
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		family := tables[name]
		if err := family.Validate(); err != nil {
			return fmt.Errorf("[chat_templates.%s]: %w", name, err)
		}
		family.Name = name
		o.ChatTemplates = append(o.ChatTemplates, family)
	}
	return nil
}

// checkChatTemplate returns an error if --chat-template names no family.
func (o *Options) checkChatTemplate(s Settings) error {
	if s.ChatTemplate == "" || chat.IsOff(s.ChatTemplate) {
		return nil
	}
	if _, err := chat.Named(chat.Families(o.ChatTemplates), s.ChatTemplate); err != nil {
		return fmt.Errorf("--chat-template: %w", err)
	}
	return nil
}

// findChat gives a dataset that is not yet shared its chat template, and returns what was assumed.
func (e *Entry) findChat(d *dataset.Dataset) (assumed []string, err error) {
	found, err := preview.Read(e.Scope.Context(), e.catalog.cache, d, e.chat)
	if err != nil {
		return nil, err
	}
	if d.Chat = found.Chat; d.Partner != nil {
		d.Partner.Chat = found.Chat
	}
	return found.Assumed, nil
}
