<View>
  <Style>
    .rm {display: flex; flex-direction: column; gap: 10px; max-width: 860px; margin: 0 auto;
      --rm-line: #8885; --rm-tint: #8882; --rm-mark: #ffc40059; --rm-good: #1f9d6b; --rm-bad: #e0594b}
    .rm:not(:has(.rm-takes-pattern)) .rm-edit, .rm:not(:has(.rm-takes-words)) .rm-added,
    .rm:not(:has(.rm-takes-name)) .rm-name, .rm:not(:has(.rm-lists-words)) .rm-words {display: none}
    .rm-title * {margin: 0; padding: 0; font-size: 24px; line-height: 1.35; font-weight: 600}
    .rm .lsf-choices {margin: 0}
    .rm-row {display: grid; grid-template-columns: 84px minmax(0, 1fr); align-items: baseline}
    .rm-row::before {font-size: 12px; letter-spacing: .04em; text-transform: uppercase; opacity: .65}
    .rm-verdict::before {content: "Verdict"} .rm-label::before {content: "Label"}
    .rm-words::before {content: "Words"} .rm-added::before {content: "Add words"}
    .rm-name::before {content: "New label"} .rm-edit::before {content: "Pattern"}
    .rm-find::before {content: "Find"}
    .rm-find:not(:focus-within) {height: 0; margin-top: -10px; overflow: hidden}
    .rm-verdict label {font-weight: 600}
    .rm-label .lsf-choices {max-height: 150px; overflow-y: auto}
    .rm .ant-form-item {margin: 0}
    .rm-evidence {border-top: 1px solid var(--rm-line); padding-top: 14px; font-size: 15px; line-height: 1.5}
    .rm-figures {display: flex; flex-wrap: wrap; gap: 10px; margin-bottom: 6px}
    .rm-figure {padding: 8px 14px; border-radius: 8px; background: var(--rm-tint)}
    .rm-figure b {font-size: 19px; margin-right: 4px}
    .rm-heading {margin: 12px 0 4px; font-size: 12px; letter-spacing: .04em; text-transform: uppercase; opacity: .65}
    .rm-example {margin: 6px 0; padding: 2px 0 2px 12px; border-left: 3px solid var(--rm-good); overflow-wrap: anywhere}
    .rm-example.rm-counter {border-color: var(--rm-bad)}
    .rm-example mark {background: var(--rm-mark); color: inherit; padding: 0 2px; border-radius: 3px}
    .rm-tag {margin-left: 6px; padding: 1px 8px; border-radius: 10px; background: var(--rm-tint); font-size: 12px; white-space: nowrap}
    .rm-notice {margin-bottom: 10px; padding: 8px 14px; border-radius: 8px; border: 1px solid var(--rm-bad)}
    .rm-keys {margin-top: 14px; font-size: 13px; opacity: .7}
    .rm-keys kbd, .rm-evidence code {padding: 0 5px; border: 1px solid var(--rm-line); border-radius: 4px; font-size: 12px}
  </Style>
  <View className="rm">
    <View className="rm-title"><Text name="title" value="$title"/></View>
    <View className="rm-row rm-verdict">
      <Choices name="verdict" toName="title" showInline="true" required="true" requiredMessage="Press A to accept or R to reject.">
        <Choice value="Accept" alias="accept" hotkey="a"/>
        <Choice value="Reject" alias="reject" hotkey="r"/>
      </Choices>
    </View>
    <View className="rm-row rm-words"><Choices name="words" toName="title" choice="multiple" showInline="true" value="$words"/></View>
    <View className="rm-row rm-label"><Choices name="label" toName="title" showInline="true" value="$labels"/></View>
    <!-- Text fields take no hotkey, but this does, and Tab leads on from it. -->
    <View className="rm-row rm-find"><Filter name="find" toName="label" hotkey="f" minlength="1" placeholder="Find a label, or press Tab for the fields below"/></View>
    <View className="rm-row rm-name"><TextArea name="name" toName="title" value="$name" rows="1" maxSubmissions="1" editable="true" placeholder="A name, if no label fits"/></View>
    <View className="rm-row rm-added"><TextArea name="added" toName="title" rows="1" maxSubmissions="1" editable="true" placeholder="More words, with commas between them"/></View>
    <View className="rm-row rm-edit"><TextArea name="edit" toName="title" value="$pattern" rows="1" maxSubmissions="1" editable="true" placeholder="Your own wording, with ... for a gap"/></View>
    <View className="rm-evidence"><HyperText name="evidence" value="$html" inline="true"/></View>
  </View>
</View>
