<View>
  <Style>.rm-tag {padding: 1px 8px; border-radius: 10px; background: #8882; font-size: 12px}</Style>
  <Text name="title" value="$title"/>
  <View className="rm-edit">
    <TextArea name="edit" toName="title" value="$pattern" rows="1" maxSubmissions="1" editable="true"/>
  </View>
</View>
